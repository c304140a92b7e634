import gzip
import json

import datasets
import evaluate
import pytest
from hf_scope.dataset_scripts import drop, squad

import hf_scope
from support import tiny
from support.processes import ROOT
from support.servers import serve

CONTEXT = "The mill opened in 1910."


def squad_json(*titles, start=19):
    answers = [{"text": "1910", "answer_start": start}] * 2 + [{"text": "mill", "answer_start": 4}]
    paragraph = {"context": CONTEXT, "qas": [{"id": "q1", "question": "When?", "answers": answers}]}
    return json.dumps({"data": [{"title": t, "paragraphs": [paragraph]} for t in titles]}).encode()


SQUAD = {
    "train-v1.1.json": squad_json("Mills", "Dams", "Café"),
    "dev-v1.1.json": squad_json("Ferries"),
    "doclist-test.txt": "Café\n".encode(),
}


@pytest.fixture
def squad_dir(tmp_path):
    (tmp_path / "squad").mkdir()
    for name, content in SQUAD.items():
        (tmp_path / "squad" / f"{name}.gz").write_bytes(gzip.compress(content))
    return tmp_path / "squad"


def titles(splits):
    return {name: list(rows["title"]) for name, rows in splits.items()}


def test_squad_is_split_by_title_with_distinct_spans(squad_dir):
    splits = hf_scope.load_dataset("squad", data_dir=squad_dir)
    assert titles(splits) == {
        "train": ["Mills", "Dams"],
        "validation": ["Ferries"],
        "test": ["Café"],
    }
    assert splits["test"][0]["spans"] == [tiny.span(CONTEXT, "mill"), tiny.span(CONTEXT, "1910")]
    (squad_dir / "doclist-test.txt").write_text("Dams")
    assert titles(hf_scope.load_dataset("squad", data_dir=squad_dir.parent))["test"] == ["Dams"]


def test_squad_is_downloaded(monkeypatch):
    available = {}
    with serve(
        lambda _, path, *rest: (200, available[path[1:]], {}) if available else (404, b"", {})
    ) as url:
        for name in SQUAD:
            monkeypatch.setitem(squad.URLS, name, f"{url}/{name}")
        with pytest.raises(OSError, match=r"could not download .* data_dir"):
            hf_scope.load_dataset("squad")
        available |= SQUAD
        assert titles(hf_scope.load_dataset("squad"))["test"] == ["Café"]


def test_drop_keeps_span_answers_and_holds_out_a_test_split(tmp_path):
    def passages(prefix, count):
        answers = [["mill", "not there"], [], ["mill"]]
        pairs = [{"answer": {"number": "1910", "spans": spans}} for spans in answers]
        found = {f"{prefix}{n}": {"passage": CONTEXT, "qa_pairs": pairs} for n in range(count)}
        return json.dumps(found | {"numbers": {"passage": CONTEXT, "qa_pairs": pairs[1:2]}})

    (tmp_path / "drop_dataset_dev.json").write_text(passages("dev", 3))
    assert list(hf_scope.load_dataset("drop", data_dir=tmp_path)) == ["validation"]
    (tmp_path / "drop_dataset_train.json").write_text(passages("train", 10))
    splits = hf_scope.load_dataset("drop", data_dir=tmp_path)
    assert splits.num_rows == {"train": 7, "validation": 3, "test": 3}
    assert list(splits["test"]["id"]) == ["train0", "train6", "train9"]
    assert splits["test"][0]["spans"] == [tiny.span(CONTEXT, "mill")]


def test_drop_in_the_hubs_layout(monkeypatch):
    rows = [
        {"section_id": "a", "passage": CONTEXT, "answers_spans": {"spans": [text], "types": [kind]}}
        for text, kind in [("mill", "span"), ("1910", "number"), ("opened", "span")]
    ]
    monkeypatch.setattr(drop.datasets, "load_dataset", lambda _: {"train": [], "validation": rows})
    spans = hf_scope.load_dataset("drop")["validation"][0]["spans"]
    assert [span["text"] for span in spans] == ["mill", "opened"]


@pytest.mark.parametrize(
    "rows",
    [
        [{"context": CONTEXT, "spans": [{"start": 4, "end": 8}, {"start": 19, "end": 23}]}],
        [
            {"context": CONTEXT, "question": "?", "answers": {"text": [text], "answer_start": [at]}}
            for text, at in [("mill", 4), ("1910", 19)]
        ],
        [
            {"header": {}},
            {
                "context": CONTEXT,
                "qas": [
                    {
                        "qid": "1",
                        "question": "?",
                        "detected_answers": [{"char_spans": [[4, 7], [19, 22]]}],
                    }
                ],
            },
        ],
    ],
    ids=["spans", "flat", "mrqa"],
)
def test_json_lines(rows, tmp_path):
    (tmp_path / "own.jsonl").write_text("\n".join(map(json.dumps, rows)))
    (row,) = hf_scope.load_dataset(tmp_path / "own.jsonl")["train"]
    assert [span["text"] for span in row["spans"]] == ["mill", "1910"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        (
            "a.json",
            squad_json("Mills", start=3),
            "a.json, q1: the answer '1910' is not at its offset",
        ),
        ("a.json", b"[1]", "a.json: expected SQuAD's layout"),
        ("a.json", b'{"data": [{}]}', "article 0: .*'paragraphs' is missing"),
        ("a.jsonl", b'\n{"context": "x"', "a.jsonl, line 2: not valid JSON"),
        ("a.jsonl", b'{"context": null, "spans": []}', "line 1: .*not a string"),
        ("a.parquet", b"plain", "a.parquet: not readable as Parquet"),
        ("a.json.gz", b"plain", "a.json.gz: not valid JSON"),
    ],
)
def test_a_bad_file_is_named_with_the_place(name, content, message, tmp_path):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(ValueError, match=message):
        hf_scope.load_dataset(tmp_path / name)


def test_an_export_opens_with_plain_datasets_and_is_never_stale(cli, squad_dir, tmp_path):
    command = ("export-dataset", "squad", "--data-dir", squad_dir, "-o", tmp_path / "out")
    assert cli(*command)[0] == 0
    exported = datasets.load_dataset(str(tmp_path / "out"))
    assert exported["test"].to_list() == hf_scope.load_dataset("squad", squad_dir)["test"].to_list()
    assert hf_scope.load_dataset(tmp_path / "out")["test"].to_list() == exported["test"].to_list()
    (squad_dir / "doclist-test.txt").write_text("Dams")
    assert cli(*command)[0] == 2
    assert cli(*command, "--overwrite")[0] == 0
    assert titles(datasets.load_dataset(str(tmp_path / "out"), "squad"))["test"] == ["Dams"]


def test_answer_span_is_micro_averaged_over_distinct_spans():
    metric = evaluate.load(str(ROOT / "metrics" / "answer_span"))
    a, b, c = ({"start": start, "end": start + 2} for start in (0, 3, 6))
    predictions, references = (
        [[], [a | {"text": "ab", "score": 0.5}, a, b], [c]],
        [[a], [a, c], [c]],
    )
    expected = {"precision": 2 / 3, "recall": 2 / 4, "f1": 4 / 7, "avg_spans": 1.0}
    assert metric.compute(predictions=predictions, references=references) == pytest.approx(expected)
    for predicted, gold in zip(predictions, references, strict=True):
        metric.add(prediction=predicted, reference=gold)
    assert metric.compute() == pytest.approx(expected)
    with pytest.raises(ValueError, match="1 predictions for 2 references"):
        metric.compute(predictions=[[a]], references=[[a], [b]])
