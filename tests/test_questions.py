import json

import evaluate
import numpy as np
import pytest
import torch
import transformers

from hf_scope.questions.checks import contains_answer, needs_context, token_f1
from hf_scope.questions.parts import Parts
from hf_scope.questions.prompts import HIGHLIGHT, PromptEncoder, PromptFormat, surroundings
from hf_scope.questions.protocols import Answer
from hf_scope.questions.reader import ExtractiveReader
from hf_scope.questions.salience import SalienceModel
from support import awkward, tiny
from support.parts import Cloze, Lead, Oracle, Scripted
from support.processes import ROOT

CPU = torch.device("cpu"), torch.float32
TEXT = "The mill opened in 1910. It closed in 1950."
FIRST, SECOND = tiny.span(TEXT, "1910"), tiny.span(TEXT, "1950")
OWN = {"generator": Cloze(), "reader": Oracle(confidence=0.8), "salience": Lead()}


def answer(context, text):
    start = context.rindex(text)
    return Answer(context, start, start + len(text))


@pytest.fixture(scope="module")
def metric():
    return evaluate.load(str(ROOT / "metrics" / "question_worthy"))


@pytest.fixture(scope="module")
def t5_tokenizer():
    tokenizer = transformers.AutoTokenizer.from_pretrained("google/flan-t5-base")
    tokenizer.add_tokens(["<hl>"])
    return tokenizer


def test_eq_11_to_13_worked_on_paper(metric):
    predictions = [[], [FIRST | {"score": 0.3}, SECOND]]
    result = metric.compute(contexts=["", TEXT], predictions=predictions, return_spans=True, **OWN)
    assert result["score_q"] == pytest.approx(0.8)
    assert result["score_w"] == pytest.approx((1 / 2 + 1 / 3) / 2)
    assert result["question_worthy"] == pytest.approx((0.8 + 5 / 12) / 2)
    assert result["avg_spans"] == 1
    assert result["models"] == {"generator": "Cloze", "reader": "Oracle", "salience": "Lead"}
    assert result["spans"][1][1]["question_worthy"] == pytest.approx((0.8 + 1 / 3) / 2)


def test_the_best_of_the_questions_counts(metric):
    questions = ["From p0 to p3?", "From p19 to p24?", "From p19 to p23?", "From p4 to p8?"]
    parts = OWN | {"generator": Scripted(lambda _: questions), "return_spans": True}
    for count, score, best in [(5, 0.8, questions[2]), (2, 0.4, questions[1])]:
        result = metric.compute(
            contexts=[TEXT], predictions=[[FIRST]], num_questions=count, **parts
        )
        assert (result["score_q"], result["spans"][0][0]["question"]) == (score, best)


def test_no_spans_have_no_mean(metric):
    result = metric.compute(contexts=[TEXT], predictions=[[]], **OWN)
    assert (result["score_q"], result["question_worthy"], result["avg_spans"]) == (None, None, 0)


@pytest.mark.parametrize(
    ("predictions", "message"),
    [
        ([[{"start": 40, "end": 99}]], "text 0: the span 40:99 lies outside its text"),
        ([[{"start": 5, "end": 5}]], "is empty"),
        ([[FIRST], [FIRST]], "2 lists of spans for 1 contexts"),
        ([FIRST], "must be a list"),
        ([[{"start": 5}]], "needs whole numbers"),
    ],
)
def test_bad_spans_are_named(metric, predictions, message):
    with pytest.raises(ValueError, match=message):
        metric.compute(contexts=[TEXT], predictions=predictions, **OWN)


@pytest.mark.parametrize("role", ["generator", "reader", "salience"])
def test_a_model_of_the_wrong_kind_is_refused(role, backbones):
    with pytest.raises(ValueError, match=f"cannot be the {role}"):
        Parts(**OWN | {role: backbones["bert"]})
    with pytest.raises(ValueError, match="an object with the method"):
        Parts(**OWN | {role: object()})


def test_a_part_that_breaks_its_protocol_is_named(metric):
    parts = OWN | {"generator": Scripted(lambda _: "Not a list?")}
    with pytest.raises(ValueError, match="a list of questions for each answer"):
        metric.compute(contexts=[TEXT], predictions=[[FIRST]], **parts)


def test_the_papers_models_by_name(monkeypatch):
    loaded = []
    for kind in ("Seq2SeqGenerator", "ExtractiveReader"):
        monkeypatch.setattr(
            f"hf_scope.questions.parts.{kind}", lambda *a: loaded.append((a[0], a[-1]))
        )
    Parts("paper", "paper", Lead())
    assert loaded == [("valhalla/t5-base-qg-hl", 0), ("deepset/roberta-large-squad2", 1.5)]


def test_the_highlight_format_marks_the_right_occurrence(t5_tokenizer):
    ids = PromptEncoder(t5_tokenizer, HIGHLIGHT).encode(answer(awkward.TWO_YEARS, "1910"))
    marked = awkward.TWO_YEARS.removesuffix("1910.") + "<hl> 1910 <hl> ."
    expected = t5_tokenizer.encode(f"generate question: {marked}")
    assert ids == expected


def test_a_users_markers_stay_text(t5_tokenizer):
    ids = PromptEncoder(t5_tokenizer, HIGHLIGHT).encode(
        answer(awkward.MARKERS + " <extra_id_0>", "17")
    )
    tokens = t5_tokenizer.convert_ids_to_tokens(ids)
    assert [tokens.count(t) for t in ("<hl>", "</s>", "<pad>", "<extra_id_0>")] == [2, 1, 0, 0]


@pytest.mark.parametrize("whole_context", [False, True])
def test_prompts_are_windowed_around_the_answer(t5_tokenizer, whole_context):
    encoder = PromptEncoder(t5_tokenizer, PromptFormat(HIGHLIGHT.template, whole_context, 64))
    text = f"{awkward.UNPUNCTUATED} near Paris today {awkward.UNPUNCTUATED}"
    ids = encoder.encode(answer(text, "Paris"))
    assert len(ids) <= 64 and "near<hl>Paris<hl>today" in t5_tokenizer.decode(ids).replace(" ", "")
    assert len(encoder.encode(answer(awkward.ONE_WORD, awkward.ONE_WORD))) <= 64


def test_letters_that_the_tokenizer_lacks_come_back(t5_tokenizer):
    encoder, asked = PromptEncoder(t5_tokenizer, HIGHLIGHT), answer("Łąka has nine wells.", "nine")
    assert t5_tokenizer.unk_token_id not in encoder.encode(asked)
    assert encoder.restore_spelling("How many wells has Laka?", asked) == "How many wells has Łąka?"


def test_a_pronoun_brings_more_of_the_text_before():
    text = "The mill is old. The dam is new. The bridge is long. {} opened in 1910. Nobody came."
    before, after = surroundings(answer(text.format("The road"), "1910"))
    assert (before, after) == ("The bridge is long. The road opened in ", ".")
    assert surroundings(answer(text.format("It"), "1910"))[0].startswith("The dam")


class Pointing(torch.nn.Module):
    """Points at one token wherever it is in a window, and else at "no answer"."""

    device = CPU[0]

    def __init__(self, token):
        super().__init__()
        self.token = token

    def forward(self, input_ids, **unused):
        logits = 20.0 * (input_ids == self.token)
        logits[:, 0] = 10
        return transformers.modeling_outputs.QuestionAnsweringModelOutput(None, logits, logits)


@pytest.mark.parametrize("shape", ["bert", "roberta"])
def test_the_reader_finds_an_answer_in_any_window_or_none(shape, tmp_path):
    folder = tiny.save_backbone(shape, tmp_path, transformers.AutoModelForQuestionAnswering)
    reader = ExtractiveReader(folder, *CPU)
    contexts = ["mill  " * before + "%" + " dam" * 150 for before in (0, 77, 400)]
    readings = reader.read(["Which?"] * 2, [contexts[2], awkward.ONE_WORD[:3000]])
    assert all((reading["start_probs"] > 0).mean() > 0.6 for reading in readings)

    reader.model = Pointing(reader.tokenizer.convert_tokens_to_ids("%"))
    *found, absent, empty = reader.read(["Which?"] * 5, [*contexts, "mill " * 300, ""])
    for context, reading in zip(contexts, found, strict=True):
        at = context.index("%")
        assert reading["answer"] == (at, at + 1)
        assert np.flatnonzero(reading["end_probs"] > 0.9).tolist() == [at]
    assert absent["answer"] is None and empty["answer"] is None


def test_salience_covers_every_sentence_of_a_long_document(tmp_path):
    folder = tiny.save_backbone("bert", tmp_path, transformers.AutoModelForTokenClassification)
    model = SalienceModel(folder, *CPU)
    documents = [["The mill opened."] * 90 + [awkward.UNPUNCTUATED, "", "The end."], [], ["One."]]
    scores = model.score(documents)
    assert list(map(len, scores)) == [93, 0, 1]
    assert all(0 < score < 1 for own in scores for score in own)
    assert scores[2] == pytest.approx(model.score(documents[2:])[0])


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("What did he build?", True),
        ("When was it repainted?", True),
        ("When was the bridge repainted?", True),
        ("What is this method called in Spain?", True),
        ("In what year did his father die?", True),
        ("Who founded its library?", True),
        ("How do bees keep their cluster warm?", False),
        ("When was Halden Bridge repainted?", False),
        ("What did Smeaton model his tower on?", False),
        ("How long does it take to boil an egg?", False),
    ],
)
def test_questions_that_need_their_passage(question, expected):
    assert needs_context(question) == expected


def test_answers_in_questions_and_token_f1():
    assert contains_answer("Who built the Mill's wheel?", "the mill")
    assert not contains_answer("Who was the miller?", "mill")
    assert token_f1("the 90 million litres", "90 Million") == pytest.approx(0.8)


def test_the_score_command(cli, monkeypatch, tmp_path):
    monkeypatch.setattr("hf_scope.questions.parts.Parts", lambda **_: Parts(**OWN))
    rows = [{"text": TEXT, "spans": [FIRST]}, {"id": "bad", "text": "x", "spans": [FIRST]}]
    (tmp_path / "in.jsonl").write_text("\n".join(map(json.dumps, rows)))
    status, output, messages = cli(
        "score", tmp_path / "in.jsonl", "--spans", tmp_path / "out.jsonl"
    )
    assert (status, json.loads(output)["question_worthy"]) == (1, pytest.approx(0.65))
    assert "id bad: the span 19:23 lies outside" in messages
    assert json.loads((tmp_path / "out.jsonl").read_text())["spans"][0]["score_w"] == 0.5
