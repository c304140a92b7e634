import json
import re

import pytest
from datasets import Dataset
from hypothesis import given
from hypothesis import strategies as st

from hf_scope import qa_transform
from hf_scope.audit.transforms import CORRUPTIONS, TRANSFORMS
from hf_scope_cli import transform as command
from support import awkward
from support.qa_sets import flat_row, made_up, write_lines

CONTEXT = "Rain fell all day. Orla met the old copper mill owner in Skarn, Velmouth. Then she left."
OWNER = "the old copper mill owner"
PIECES = ["The mill", "was built.", " ", "\n\n", "é", "青石", ", ", "🚰", "\ud835", " of 1910 "]


@st.composite
def rows(draw):
    """With up to four answers, which overlap, cut words and end in white space."""
    context = "x" + "".join(draw(st.lists(st.sampled_from(PIECES), max_size=12)))
    ends = st.lists(st.integers(0, len(context)), min_size=2, max_size=2).map(sorted)
    spans = draw(st.lists(ends, min_size=1, max_size=4))
    answers = [(context[s:e], s) for s, e in spans if context[s:e].strip()]
    return flat_row(context, "What?", *answers or ["x"])


def spans(row):
    pairs = zip(row["answers"]["text"], row["answers"]["answer_start"], strict=True)
    return [(start, start + len(text)) for text, start in pairs]


def outside(row):
    inside = {at for start, end in spans(row) for at in range(start, end)}
    return [character for at, character in enumerate(row["context"]) if at not in inside]


@pytest.mark.parametrize("name", TRANSFORMS)
@given(row=rows(), seed=st.integers(0, 9))
def test_every_offset_stays_right(name, row, seed):
    before = json.dumps(row)
    new = qa_transform(name, seed)(row)
    assert [new["context"][start:end] for start, end in spans(new)] == new["answers"]["text"]
    assert all(text.strip() for text in new["answers"]["text"])
    assert (json.dumps(row), qa_transform(name, seed)(row)) == (before, new)
    if name in CORRUPTIONS:
        assert (len(spans(new)), outside(new)) == (len(spans(row)), outside(row))
    else:
        assert new["context"] in row["context"]
        assert new["answers"]["text"][0] == row["answers"]["text"][0]


def answers(name, *texts, seed=0):
    return qa_transform(name, seed)(flat_row(CONTEXT, "Who?", *texts))["answers"]["text"]


def test_each_corruption_does_what_it_says():
    assert answers("remove_inner_words", OWNER, "Rain fell") == ["the owner", "Rain fell"]
    assert re.fullmatch(f"[a-z]{{{len(OWNER)}}}", *answers("random_tokens", OWNER))
    shuffled = {answers("shuffle_words", OWNER, seed=seed)[0] for seed in range(5)}
    assert len(shuffled) > 1
    assert all(sorted(text.split()) == sorted(OWNER.split()) for text in shuffled)
    assert {answers("shuffle_words", "Rain fell", seed=s)[0] for s in range(9)} == {"fell Rain"}


def test_an_answer_inside_another_keeps_its_own_words():
    nested = ("in Skarn", "in Skarn, Velmouth")
    assert answers("shuffle_words", *nested) == ["Skarn in", "Skarn in, Velmouth"]
    inner, outer = answers("random_tokens", *nested)
    assert re.fullmatch(f"{inner}, [a-z]{{8}}", outer)
    assert answers("remove_inner_words", OWNER, "copper mill owner") == [
        "the copper owner",
        "copper owner",
    ]


def test_the_sentence_is_the_first_answers():
    row = flat_row(CONTEXT, "Who?", "Orla", "she", "Skarn", context_start=100)
    sentence = "Orla met the old copper mill owner in Skarn, Velmouth."
    expected = flat_row(sentence, "Who?", "Orla", "Skarn", context_start=119)
    assert qa_transform("single_sentence")(row) == expected
    across = qa_transform("single_sentence")(flat_row(CONTEXT, "Who?", "Velmouth. Then"))
    assert across["context"] == f"{sentence} Then she left."


def test_map_gives_the_same_in_batches_and_in_any_order():
    unanswerable = flat_row(CONTEXT, "Why?", id="none", title="")
    given, transform = [*made_up(3), unanswerable], qa_transform("random_tokens", seed=3)
    mapped = Dataset.from_list(given).map(transform).to_list()
    assert Dataset.from_list(given[::-1]).map(transform, batched=True).to_list() == mapped[::-1]
    assert [new == old for new, old in zip(mapped, given, strict=True)] == [False] * 6 + [True]


def test_bad_input_is_named():
    with pytest.raises(ValueError, match="there are single_sentence"):
        qa_transform("reverse")
    with pytest.raises(ValueError, match="id q7: the answer 'Orla' is empty or not at 2"):
        qa_transform("shuffle_words")(flat_row(CONTEXT, "Who?", ("Orla", 2), id="q7"))
    with pytest.raises(ValueError, match="'answers' is missing"):
        qa_transform("shuffle_words")({"context": CONTEXT})


def test_the_command_keeps_fields_and_names_what_it_leaves_out(cli, tmp_path):
    assert command.TRANSFORMS == TRANSFORMS
    good = flat_row(CONTEXT, "Who?", OWNER, id="a", note=awkward.BROKEN)
    shifted, lost = (flat_row(CONTEXT, "Who?", (text, 20)) for text in ("Orla", "Brindle"))
    path = write_lines(tmp_path / "rows.jsonl", [good, shifted, lost, "{"])
    status, output, messages = cli("transform", "shuffle_words", path, "--seed", 2)
    first, second = map(json.loads, output.splitlines())
    assert (status, first) == (1, qa_transform("shuffle_words", 2)(good))
    assert second == flat_row(CONTEXT, "Who?", "Orla")
    assert "line 3: no answer is at its offset" in messages
    assert "line 4: not valid JSON" in messages
    assert "2 questions written, 1 changed; 1 had a bad answer" in messages
    assert cli("transform", "shuffle_words", path, "-o", path, "--overwrite")[0] == 2
