import unicodedata
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hf_scope.text import passages
from hf_scope.text.cleaning import clean, one_line
from hf_scope.text.features import WORD_FEATURE_VALUES, WORD_FEATURES, span_features, word_features
from hf_scope.text.graph import semantic_groups
from hf_scope.text.headings import find_headings
from hf_scope.text.language import looks_foreign
from hf_scope.text.parsing import parse, parse_cached
from hf_scope.text.sentences import split_sentences
from hf_scope.text.windows import split_windows
from support import awkward

PIECES = [
    "mill",
    "Dam",
    ". ",
    " ",
    "\n",
    "\n\n",
    "\r\n",
    "\t",
    "e\u0301",
    "青。",
    "word " * 90,
    "x" * 700,
]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=40).map("".join) | st.text()


def test_cleaning_maps_back_to_the_original():
    cleaned = clean("a \r\n b\r\n\r\ne\u0301")
    assert cleaned.text == "a b\né"
    assert list(zip(cleaned.starts, cleaned.ends, strict=True)) == [
        (0, 1), (1, 5), (5, 6), (6, 10), (10, 12)
    ]  # fmt: skip


@given(TEXTS)
def test_passages_hold_every_visible_character_once(text):
    found = list(passages.split_passages(text))
    assert "".join("".join(p.text for p in found).split()) == "".join(one_line(text).split())
    assert all(a.start < b.start for a, b in pairwise(found))
    for passage in found:
        assert passage.text == passage.text.strip() != ""
        assert len(passage.text) <= passages.MIN_CHARS + passages.MAX_CHARS


def test_a_long_paragraph_is_cut_at_sentence_ends_and_not_after_titles():
    text = "The mill was sold to Dr. Oake before the war. " * 100
    found = list(passages.split_passages(text))
    assert len(found) > 2
    assert all(p.text.startswith("The mill") and p.text.endswith("war.") for p in found)


def test_a_blank_line_ends_a_sentence_and_a_wrapped_line_does_not():
    text = "Halden Bridge\n\nIt was repainted\r\nin 1998. Nobody came."
    assert [text[start:end] for start, end in split_sentences(text)] == [
        "Halden Bridge", "It was repainted\r\nin 1998.", "Nobody came."
    ]  # fmt: skip


@given(
    st.lists(
        st.tuples(st.integers(0, 3) | st.just(45), st.integers(0, 9)), min_size=1, max_size=80
    ),
    st.integers(4, 30),
)
def test_windows_fit_and_leave_out_no_token_or_word(words, limit):
    ends = np.cumsum([tokens for tokens, _ in words])
    word_tokens = np.c_[np.r_[0, ends[:-1]], ends]
    sentence = np.cumsum([opens == 0 for _, opens in words])
    windows = list(split_windows(word_tokens, sentence, limit, overlap=3))
    assert all(w.tokens.stop - w.tokens.start <= limit for w in windows)
    assert {t for w in windows for t in range(w.tokens.start, w.tokens.stop)} == set(
        range(ends[-1])
    )
    assert {i for w in windows for i in range(w.words.start, w.handover)} == set(range(len(words)))


def test_windows_end_with_sentences():
    word_tokens = np.c_[np.arange(10), np.arange(1, 11)]
    windows = split_windows(word_tokens, np.repeat([0, 1, 2], [4, 3, 3]), 6, overlap=2)
    assert [w.words for w in windows] == [slice(0, 4), slice(4, 10)]


def test_span_flags_follow_the_parse():
    text = "The old mill stands near New York. The old mill burned."
    (words,) = parse([text])
    flags = span_features(text, words, 4)
    entity, cuts_entity, chunk, without_article, _, subtree, two_sentences, _, repeated = (
        (flags >> bit & 1).astype(bool) for bit in range(1, 10)
    )
    assert entity[5, 1] and cuts_entity[5, 0] and not cuts_entity[4, 2]
    assert chunk[0, 2] and without_article[1, 1] and not chunk[1, 1]
    assert subtree[0, 2] and subtree[4, 2] and not subtree[1, 1]
    assert two_sentences[6, 2] and not two_sentences[6, 1]
    assert repeated[8, 2] and not repeated[8, 3] and not repeated[0, 2]
    assert flags[-1].tolist()[1:] == [0, 0, 0]
    features = word_features(text, words)
    assert features.shape == (len(words), WORD_FEATURES)
    assert features.min() >= 0 and features.max() < WORD_FEATURE_VALUES


def test_semantic_groups_join_places_verbs_and_equal_nouns():
    text = "The mill left Paris. The mill reached London with flour."
    (words,) = parse([text])
    groups = semantic_groups(text, words)
    assert groups[1] == groups[6] != groups[10]
    assert groups[2] == groups[7] > 0
    assert groups[3] == groups[8] > 0
    assert groups[0] == 0


def test_cached_parses_equal_fresh_ones(tmp_path):
    texts = ["The mill opened in 1910.", "It closed.", "It closed."]
    for _ in range(2):
        cached = parse_cached(texts, "en_core_web_sm", tmp_path / "cache")
        assert [w.tolist() for w in cached] == [w.tolist() for w in parse(texts)]


def test_accents_are_composed():
    assert one_line(unicodedata.normalize("NFD", "Café Łąka")) == "Café Łąka"


@pytest.mark.parametrize(
    ("text", "titles"),
    [
        (awkward.HEADED, ["Halden Bridge"]),
        (awkward.HEADED.replace("\n", "\r\n"), ["Halden Bridge"]),
        ("Intro.\n## Care of the pump\nRinse it.", ["Care of the pump"]),
        ("The mill opened in 1910", []),
        ("The mill opened\nin 1910\n\nIt closed.", []),
    ],
)
def test_headings(text, titles):
    assert [heading.title for heading in find_headings(text)] == titles


def test_other_languages_are_noticed():
    assert all(map(looks_foreign, awkward.FOREIGN))
    assert not any(map(looks_foreign, [awkward.SYMBOLS, "Karl von Frisch studied bees.", "", "12"]))
