import unicodedata
from itertools import pairwise

import pytest
from datasets import Dataset
from hypothesis import given
from hypothesis import strategies as st
from transformers import pipeline
from transformers.pipelines.pt_utils import KeyDataset

from support import awkward, tiny

TEXT = "The mill was built in 1910. It holds nine litres of water."


def places(spans):
    return [(span["start"], span["end"]) for span in spans]


@given(st.text(max_size=200) | st.text("ab .\n\r\u0301\xad\u200b🚰<s>/", max_size=300))
def test_spans_are_ordered_slices_that_do_not_overlap(extract, text):
    spans = extract(text)
    assert all(text[s["start"] : s["end"]] == s["text"] == s["text"].strip() != "" for s in spans)
    assert all(a["end"] <= b["start"] for a, b in pairwise(spans))


@pytest.mark.parametrize("text", ["", " \n\n\t", "\x00"])
def test_an_empty_text_has_no_spans(extract, text):
    assert extract(text) == []
    assert [bool(spans) for spans in extract([text, TEXT, text])] == [False, True, False]


def test_options(extract):
    everything = extract(TEXT, allow_overlap=True)
    assert any(a["end"] > b["start"] for a, b in pairwise(everything))
    middle = sorted(span["score"] for span in everything)[len(everything) // 2]
    above = extract(TEXT, allow_overlap=True, threshold=middle)
    assert above == [span for span in everything if span["score"] >= middle]
    best = sorted(extract(TEXT), key=lambda span: -span["score"])[:2]
    assert places(extract(TEXT, top_k=2)) == sorted(places(best))
    assert len(extract(awkward.LATE_FACT[-1500:], top_k=2)) == 2


@pytest.mark.parametrize("options", [{"threshold": 2}, {"top_k": 0}, {"treshold": 0.5}])
def test_bad_options_are_named(extract, options):
    with pytest.raises((ValueError, TypeError), match=next(iter(options))):
        extract(TEXT, **options)


def test_lists_data_sets_and_generators(extract):
    texts = [TEXT, "", awkward.MARKERS]
    dataset = Dataset.from_dict({"context": texts})
    expected = [places(extract(text)) for text in texts]
    for inputs in (texts, dataset, dataset["context"], KeyDataset(dataset, "context"), iter(texts)):
        assert list(map(places, extract(inputs, batch_size=2))) == expected
    assert extract([]) == []
    assert extract.run_single(TEXT, {}, {}, {}) == extract(TEXT)
    with pytest.raises(ValueError, match="expected a text"):
        extract([TEXT, None])


def test_a_saved_pipeline_loads(extract, tmp_path):
    extract.save_pretrained(tmp_path)
    again = pipeline("answer-extraction", model=str(tmp_path), top_k=3, device="cpu")
    assert again(TEXT) == extract(TEXT, top_k=3)


def test_another_kind_of_model_is_refused(backbones):
    with pytest.raises(ValueError, match="not a SCOPE model"):
        pipeline("answer-extraction", model=backbones["bert"])


def test_white_space_changes_offsets_only(extract):
    tidy, wrapped = extract([" ".join(awkward.WRAPPED.split()), awkward.WRAPPED])
    assert [" ".join(span["text"].split()) for span in wrapped] == [span["text"] for span in tidy]
    assert [span["score"] for span in wrapped] == pytest.approx([span["score"] for span in tidy])


def test_no_span_parts_a_letter_from_its_accent(extract):
    text = awkward.SYMBOLS + " 5km\u0301 -\u0301a"
    cuts = {at for place in places(extract(text, allow_overlap=True)) for at in place}
    assert text.index("\u0301") + 1 in cuts
    assert not any(unicodedata.combining(text[at]) for at in cuts - {len(text)})


@pytest.mark.parametrize("shape", ["bert", "roberta"])
def test_markers_stay_text(backbones, shape):
    _, processor = tiny.extractor(backbones[shape])
    ids = processor(awkward.MARKERS + " [SEP] [PAD]")["input_ids"][0].tolist()
    assert not set(ids[1:-1]) & set(processor.tokenizer.all_special_ids)


def test_every_candidate_of_a_long_text_is_scored_once(extract):
    words = awkward.UNPUNCTUATED[:1500].split()
    found = places(extract(" ".join(words), allow_overlap=True))
    assert len(found) == len(set(found)) == sum(len(words) - extra for extra in range(6))


@pytest.mark.parametrize(
    "text",
    [awkward.LATE_FACT, awkward.UNPUNCTUATED, awkward.ONE_WORD],
    ids=["late", "words", "word"],
)
def test_nothing_is_left_out_of_a_long_text(extract, text):
    covered = {at for start, end in places(extract(text)) for at in range(start, end)}
    assert covered >= {at for at, character in enumerate(text) if not character.isspace()}


def test_a_broken_text_keeps_its_offsets(extract):
    assert "12" in [span["text"] for span in extract(awkward.BROKEN, allow_overlap=True)]
