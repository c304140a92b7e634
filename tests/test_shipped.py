"""The real models, end to end."""

import json
import re
import shutil
import zipfile

import evaluate
import pytest
from transformers import pipeline

import hf_scope
from support import awkward, tiny
from support.processes import ROOT, python

LIGHTHOUSE = (ROOT / "examples/texts/eddystone.txt").read_text(encoding="utf-8")
FACT = "The dam at Korrin holds 90 million litres."
HARD = [awkward.WRAPPED, awkward.SYMBOLS, awkward.MARKERS, *awkward.FOREIGN, awkward.BROKEN]


@pytest.fixture(scope="module", params=["small", "base"])
def shipped(request):
    return pipeline("answer-extraction", model=hf_scope.checkpoint(request.param))


@pytest.fixture(scope="module")
def harvest():
    harvester = hf_scope.Harvester(keep_dropped=True, backend="int8")

    def run(*texts, dropped=False):
        pairs = list(harvester(texts))
        for pair in pairs:
            start = pair.context_start + pair.answers["answer_start"][0]
            assert texts[int(pair.document_id)].startswith(pair.answers["text"][0], start)
        return [pair for pair in pairs if dropped or "dropped" not in pair.flags]

    return run


def texts(spans):
    return [" ".join(span["text"].split()) for span in spans]


def test_good_answers(shipped):
    found = texts(shipped(LIGHTHOUSE))
    assert {"Henry Winstanley", "1698"} <= set(found) and len(found) <= 12


def test_batched_equals_one_by_one(shipped):
    for text, together in zip(HARD, shipped(HARD), strict=True):
        assert together == [
            span | {"score": pytest.approx(span["score"], abs=1e-4)} for span in shipped(text)
        ]


def test_a_wrapped_line_changes_no_answer(shipped):
    assert (
        texts(shipped(awkward.WRAPPED)) == texts(shipped(" ".join(awkward.WRAPPED.split()))) != []
    )


def test_the_end_of_a_long_text_has_answers(shipped):
    assert any("90 million" in text for text in texts(shipped(awkward.LATE_FACT)))


def test_good_pairs(harvest):
    questions = {pair.answers["text"][0]: pair.question for pair in harvest(LIGHTHOUSE)}
    assert len(questions) >= 3
    assert re.fullmatch(r"Who .*first lighthouse.*\?", questions["Henry Winstanley"])


def test_pairs_do_not_depend_on_other_documents(harvest):
    alone = [pair.question for pair in harvest(awkward.MARKERS, dropped=True)]
    together = harvest(*HARD, dropped=True)
    assert [pair.question for pair in together if pair.context == awkward.MARKERS] == alone != []


@pytest.mark.parametrize(
    "text",
    [
        awkward.LATE_FACT,
        f"{awkward.UNPUNCTUATED[:4000]}. {FACT}",
        f"{awkward.ONE_WORD[:4000]}. {FACT}",
    ],
    ids=["paragraphs", "no sentences", "one word"],
)
def test_the_last_sentence_of_a_long_text_has_pairs(harvest, text):
    last = [
        pair
        for pair in harvest(text, dropped=True)
        if pair.context_start + pair.answers["answer_start"][0] >= text.index(FACT)
    ]
    assert any("90 million" in pair.answers["text"][0] and pair.question for pair in last)
    # Whether a pair of FACT passes the checks turns on the processor's rounding.
    kept = harvest(text.replace(FACT, "The dam at Korrin was designed by Edith Marlow in 1932."))
    assert any(
        p.answers["text"][0] in ("Edith Marlow", "1932") and "dam" in p.question for p in kept
    )


def test_a_repeated_sentence_gives_each_question_once(harvest):
    questions = [pair.question for pair in harvest(awkward.REPEATED)]
    assert len(set(questions)) == len(questions) > 0


def test_a_pronoun_is_resolved_or_flagged(harvest):
    pairs = harvest(awkward.HEADED)
    assert pairs and all("Halden" in p.question or "needs_context" in p.flags for p in pairs)


def test_the_metrics_load_by_bare_name_from_any_folder(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("evaluate.config.HF_EVALUATE_OFFLINE", True)
    second_year = {"start": len(awkward.TWO_YEARS) - 5, "end": len(awkward.TWO_YEARS) - 1}
    spans = [second_year, tiny.span(awkward.TWO_YEARS, "the mill in")]
    result = evaluate.load("question_worthy").compute(
        contexts=[awkward.TWO_YEARS], predictions=[spans], return_spans=True
    )
    year, fragment = result["spans"][0]
    assert year["score_q"] > 0.8 > fragment["score_q"]
    assert "bakery" in year["question"]
    assert re.fullmatch(r"hf-scope:generator-\w{16}", result["models"]["generator"])
    assert evaluate.load("answer_span").compute(predictions=[spans], references=[spans])["f1"] == 1


def test_the_wheel_works_outside_the_checkout(tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    shutil.copytree(
        ROOT, source, ignore=shutil.ignore_patterns(".*", "build", "dist", "*.egg-info")
    )
    python("-m", "pip", "wheel", "--no-deps", "--no-build-isolation", "-w", tmp_path, source)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(site)
    for ours, installed in [
        ("src", ""),
        ("metrics", "hf_scope/metrics"),
        ("dataset_scripts", "hf_scope/dataset_scripts"),
    ]:
        files = [path.relative_to(source / ours) for path in (source / ours).rglob("*.*")]
        wanted = [path for path in files if not re.search("egg-info|__pycache__", str(path))]
        assert [path for path in wanted if not (site / installed / path).exists()] == []
    hf_scope.checkpoint("small")
    env = {"PYTHONPATH": site, "HF_HUB_OFFLINE": 1}
    done = python("-m", "hf_scope_cli", "extract", env=env, cwd=site, input=LIGHTHOUSE)
    assert "1698" in texts(json.loads(done.stdout)["spans"])
