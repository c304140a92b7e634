import json

import pytest
import torch

import hf_scope
from hf_scope.questions.protocols import ScoredQuestion
from support import awkward
from support.parts import Cloze, Lead, Oracle, Scripted
from support.scripted_cli import Numbers, find_numbers, script

TEXT = "The mill opened in 1910. It closed in 1950."


@pytest.fixture
def harvester(model_folder, monkeypatch):
    """Its extractor finds the numbers and "Halden Bridge"."""

    monkeypatch.setattr("hf_scope.extractor.inference.Extractor.find", find_numbers)
    monkeypatch.setattr("hf_scope.harvest.asking.QuestionClassifier", Numbers)
    parts = {"generator": Cloze(), "reader": Oracle(), "salience": Lead()}
    return lambda **options: hf_scope.Harvester(model_folder, **parts | options)


def test_a_pair_has_every_field(harvester):
    row = {"id": 7, "text": "\n" + TEXT, "title": "Mills", "team": "red"}
    first, second = (pair.to_dict() for pair in harvester()([row]))
    assert first.pop("id") != second["id"]
    assert first == {
        "format_version": 1,
        "document_id": "7",
        "passage_id": "7#0",
        "source": None,
        "title": "Mills",
        "page": None,
        "context": TEXT,
        "question": "What stands in Place p19 to p23?",
        "question_type": "NUM",
        "answers": {"text": ["1910"], "answer_start": [19]},
        "context_start": 1,
        "scores": {
            "extractor": 0.7,
            "score_q": 0.9,
            "score_w": 0.5,
            "question_worthy": 0.7,
            "agreement": 1,
        },
        "flags": [],
        "metadata": {"title": "Mills", "team": "red"},
    }


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"generator": Scripted(lambda a: [])}, "no_question"),
        ({"generator": Scripted(lambda a: ["A statement."])}, "no_question"),
        ({"generator": Scripted(lambda a: [f"What came in {a.text}?"])}, "contains_answer"),
        ({"generator": Scripted(lambda a: [ScoredQuestion("When?", 0.7)])}, "low_confidence"),
        ({"reader": Oracle(lambda *_: None)}, "no_answer"),
        ({"reader": Oracle(lambda *_: (0, 23))}, "other_answer"),
        ({"reader": Oracle(confidence=0.3)}, "low_score"),
        ({"min_score": 0.95}, "low_score"),
    ],
)
def test_what_is_dropped_is_counted_and_can_be_kept(harvester, options, reason):
    harvest = harvester(**options)
    assert list(harvest([TEXT])) == []
    assert harvest.dropped == {reason: 2}
    dropped = harvester(keep_dropped=True, **options)([TEXT])
    assert [pair.flags[-2:] for pair in dropped] == [["dropped", reason]] * 2


def test_the_readers_nearby_boundary_is_taken(harvester):
    (pair,) = harvester(reader=Oracle(lambda *_: (16, 23)))([TEXT])
    assert pair.answers == {"text": ["in 1910"], "answer_start": [16]}
    assert (pair.flags, pair.scores["agreement"]) == (["boundary_moved"], pytest.approx(2 / 3))


def test_the_same_words_elsewhere_do_not_verify_an_answer(harvester):
    second = awkward.TWO_YEARS.rindex("1910")
    harvest = harvester(reader=Oracle(lambda *_: (second, second + 4)))
    assert [pair.answers["answer_start"] for pair in harvest([awkward.TWO_YEARS])] == [[second]]
    assert harvest.dropped == {"other_answer": 1}


def test_repeated_questions_are_removed_and_counted(harvester):
    at = awkward.REPEATED.index("7:15")
    ask = Scripted(lambda _: ["When does the ferry leave Skarn?"])
    harvest = harvester(generator=ask, reader=Oracle(lambda *_: (at, at + 4)))
    assert len(list(harvest([awkward.REPEATED] * 2))) == 2
    assert harvest.dropped == {"repeated_question": 18}


def test_the_most_question_worthy_pairs_fill_the_limit(harvester):
    harvest = harvester(pairs_per_passage=1)
    assert [pair.answers["text"] for pair in harvest(TEXT)] == [["1910"]]
    assert harvest.dropped == {"over_limit": 1}


def test_a_heading_is_a_title_and_not_an_answer(harvester):
    generator = Cloze()
    (pair,) = harvester(generator=generator)([awkward.HEADED])
    assert [(answer.text, answer.title) for answer in generator.seen] == [("1998", "Halden Bridge")]
    assert pair.title == "Halden Bridge"


def test_offsets_lead_back_into_a_long_document(harvester):
    (pair,) = harvester()([awkward.LATE_FACT])
    assert awkward.LATE_FACT[pair.context_start :] == pair.context
    assert pair.context_start + pair.answers["answer_start"][0] == awkward.LATE_FACT.index("90")


def test_it_is_lazy(harvester):
    def documents():
        yield TEXT
        raise AssertionError("read too far")

    assert next(harvester()(documents())).answers["text"] == ["1910"]


def test_sampling_follows_the_seed_and_not_the_other_documents(harvester):
    ask = Scripted(lambda a: [f"Draw d{torch.randint(10**6, ())} from p{a.start} to p{a.end}?"])
    document = hf_scope.Document(id="a", text=TEXT)

    def last(documents, seed):
        return list(harvester(generator=ask, seed=seed)(documents))[-1].question

    assert last([document], 1) == last([TEXT, document], 1) != last([document], 2)


def test_the_harvest_command(cli, model_folder, monkeypatch, tmp_path):
    script(monkeypatch.setattr)
    (tmp_path / "a.txt").write_text(TEXT)
    options = "--model", model_folder, "--pairs-per-passage", 1, "--dropped", tmp_path / "d.jsonl"
    status, output, messages = cli("harvest", tmp_path / "a.txt", *options)
    assert (status, json.loads(output)["answers"]["text"]) == (0, ["1910"])
    assert json.loads((tmp_path / "d.jsonl").read_text())["flags"][-2:] == ["dropped", "over_limit"]
    assert messages == (
        "1 pair kept of 2 spans in 1 passage; dropped: 1 over_limit; "
        "back end: torch float32 on cpu\n"
    )


@pytest.mark.parametrize(("pages", "answers"), [((), ["1910", "22", "7"]), ((0,), ["1910"])])
def test_a_citation_is_no_answer(harvester, pages, answers):
    text = "The mill opened in 1910 [3, 14–16]. Its wheel was the largest (22). See Fig. 7."
    pairs = harvester()(hf_scope.Document(id="a", text=text, page_starts=pages))
    assert [pair.answers["text"][0] for pair in pairs] == answers
