"""What all exports share: saved pairs in, options, and whole outputs. Also the others' helpers."""

import argparse
import gzip
import hashlib
import json
import re
import sys
from dataclasses import replace

import pytest

from hf_scope import Pair
from hf_scope.formats.exports.output import whole_folder, write_text
from hf_scope.formats.pairs import read_pairs
from hf_scope_cli import export_options, exporting
from hf_scope_cli.main import build_parser
from support.processes import ROOT, python

MILL = "Orla Brindle founded the Velmouth mill in 1910. It ground barley for the whole valley."


def pair(context=MILL, answer="1910", question="When was the Velmouth mill founded?", **fields):
    document = fields.setdefault("document_id", "mill.txt")
    defaults = {
        "id": hashlib.sha256(ascii((context, question, fields)).encode()).hexdigest()[:16],
        "passage_id": f"{document}#0",
        "source": document,
        "title": None,
        "context_start": 0,
        "scores": {"extractor": 0.5, "score_q": 0.9, "question_worthy": 0.7},
        "flags": [],
        "metadata": {},
    }
    answers = {"text": [answer], "answer_start": [context.index(answer)]}
    return Pair(context=context, question=question, answers=answers, **defaults | fields)


def arguments(output, *words, reader="no reader may be loaded", seed=None):
    parser = argparse.ArgumentParser()
    parser.add_argument("format")
    export_options.add_arguments(parser)
    parser.set_defaults(output=output, overwrite=True, seed=seed, reader=reader)
    parser.set_defaults(device="cpu", precision="auto")
    return parser.parse_args(words)


def export(pairs, output, *words, corpus=None, **settings):
    args = arguments(output, *words, **settings)
    export_options.check(args)
    return exporting.write(pairs, corpus, args)


def rows(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def files(folder):
    return {str(p.relative_to(folder)): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("name", ["pairs.jsonl", "pairs.jsonl.gz"])
def test_saved_pairs_come_back(tmp_path, name, encoding):
    pairs = [pair(), pair("Łąka\u2028opened in 1921.", "1921", metadata={"team": ["a"]}, page=3)]
    text = "".join(json.dumps(p.to_dict(), ensure_ascii=False) + "\r\n\r\n" for p in pairs)
    pack = gzip.compress if name.endswith(".gz") else bytes
    (tmp_path / name).write_bytes(pack(text.encode(encoding)))
    assert list(read_pairs(tmp_path / name)) == pairs


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format_version": 2}, "format_version is 2"),
        ({"question": None}, "'question' is missing"),
        ({"question": " "}, "the question is empty"),
        ({"page": "3"}, "'page' is str"),
        ({"team": "a"}, "unknown field 'team'"),
        ({"flags": [1]}, "'flags' must be texts"),
        ({"scores": {"extractor": "high"}}, "'scores' must be numbers"),
        ({"answers": {"text": "1910", "answer_start": 42}}, "'answers' needs lists"),
        ({"answers": {"text": ["1910"], "answer_start": [3]}}, "'1910' is not at its offset"),
        (b'{"text": "A row of input."}', "it has no format_version"),
        (b'{"format_version": 1, "id": "cut sh', "not valid JSON"),
        (b"caf\xe9", "not UTF-8"),
    ],
)
def test_a_bad_line_is_named_and_the_rest_is_read(tmp_path, change, cause):
    good = pair().to_dict()
    bad = change if isinstance(change, bytes) else json.dumps(good | change).encode()
    path, errors = tmp_path / "pairs.jsonl", []
    path.write_bytes(b"\n".join([json.dumps(good).encode(), bad, json.dumps(good).encode()]))
    assert list(read_pairs(path, errors.append)) == [pair(), pair()]
    assert len(errors) == 1 and re.match(f"{path}, line 2: .*{cause}", str(errors[0]))
    with pytest.raises(ValueError, match=cause):
        list(read_pairs(path))


@pytest.mark.parametrize(
    ("output", "words", "message"),
    [
        (None, "parquet", "add -o FOLDER"),
        (None, "squad --split 90,10", "add -o FOLDER"),
        (None, "anki", "add -o FILE.apkg"),
        ("deck.txt", "anki", "ends in .apkg"),
        (".", "squad", "is a folder"),
        ("README.md", "beir", "is a file"),
        ("README.md/train.json", "squad", "not a writable folder"),
        (".", "parquet", "README.md: is not from an earlier export"),
        ("out", "gift --split 90,10", "--split needs --format squad or"),
        ("out", "jsonl --quiz cloze", "--quiz needs --format anki or"),
        ("out", "squad --unanswerable 0.2", "--unanswerable needs --format squad2"),
        ("out", "squad2 --unanswerable 30", "from 0 to 0.5"),
        ("out", "csv --choices 1", "from 2 to 8"),
        ("out", "csv --quiz cloze --choices 3", "cloze-choice"),
        ("out", "csv --quiz cloze --with-passage", "needs --quiz choice"),
        ("out", "parquet --public", "needs --push-to-hub"),
        ("out", "parquet --push-to-hub a/b/c", "a/b/c"),
    ],
)
def test_a_bad_request_is_refused_before_any_work(tmp_path, output, words, message):
    (tmp_path / "README.md").write_text("Mine.")
    with pytest.raises(ValueError, match=message):
        export_options.check(arguments(output and tmp_path / output, *words.split()))


@pytest.mark.parametrize("shares", ["80", "80,10", "a,b", "120,-20", "nan,1", "25,25,25,25"])
def test_shares_must_add_up(shares, capsys):
    with pytest.raises(SystemExit):
        arguments(None, "squad", "--split", shares)
    assert "add up to 100" in capsys.readouterr().err


def test_a_missing_extra_is_named_before_any_work(monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "genanki", None)
    with pytest.raises(ImportError, match="'quiz' extra"):
        export_options.check(arguments(tmp_path / "deck.apkg", "anki"))


def test_the_options_need_no_torch():
    python("-c", "import sys, hf_scope_cli.exporting, hf_scope_cli.demo\n"
           "assert 'torch' not in sys.modules and 'gradio' not in sys.modules")  # fmt: skip


def test_nothing_to_export_is_an_error_that_says_why(tmp_path):
    with pytest.raises(ValueError, match=r"no pairs to export \(left out: 1 dropped\)"):
        export([pair(flags=["dropped", "low_score"])], tmp_path / "train.json", "squad")
    assert not files(tmp_path)


def test_a_failure_leaves_the_old_output(tmp_path):
    def full_disk():
        yield "new"
        raise OSError("No space left on device")

    export([pair()], tmp_path / "set", "parquet")
    write_text(tmp_path / "old.txt", ["old"])
    before = files(tmp_path)
    for name in ("old.txt", "new.txt"):
        with pytest.raises(OSError, match="No space"):
            write_text(tmp_path / name, full_disk())
    for name in ("set", "new"):
        with pytest.raises(OSError, match="No space"), whole_folder(tmp_path / name) as draft:
            write_text(draft / "README.md", ["new"])
            write_text(draft / "more.txt", full_disk())
    assert files(tmp_path) == before
    assert sorted(path.name for path in tmp_path.iterdir()) == ["old.txt", "set"]


def test_overwriting_replaces_our_files_and_no_others(tmp_path):
    other = pair("The dam at Korrin holds 90 million litres.", "Korrin", document_id="dam.txt")
    export([pair(), other], tmp_path, "parquet", "--split", "50,50")
    (tmp_path / "data/notes.txt").write_text("Mine.")
    assert (tmp_path / "data/test.parquet").exists()
    export([pair()], tmp_path, "parquet")
    assert sorted(path.name for path in (tmp_path / "data").iterdir()) == [
        "notes.txt",
        "train.parquet",
    ]


def test_a_link_is_written_through(tmp_path):
    (tmp_path / "latest.json").symlink_to("first.json")
    export([pair()], tmp_path / "latest.json", "squad")
    assert (tmp_path / "latest.json").is_symlink() and rows(tmp_path / "first.json")


@pytest.mark.parametrize(
    "words", ["squad", "chat", "html", "gift --quiz cloze", "csv --quiz cloze"]
)
def test_source_fields_and_version_reach_standard_output(words, capsys):
    broken = pair("Let \ud835 be twelve, as the Łąka turbine spins.", "twelve")
    own = replace(broken, source="north/notes.txt", metadata={"team": "field service"})
    assert "standard output" in export([own], None, *words.split())
    text = capsys.readouterr().out
    assert "north/notes.txt" in text and "field service" in text and "Let \ufffd be" in text
    assert "Łąka" in text and re.search("format.version", text)


def test_the_guides_commands_pass_the_checks(tmp_path, monkeypatch):
    docs = ROOT / "docs"
    text = "".join(
        (docs / f"{n}.md").read_text("utf-8") for n in ("training-data", "retrieval", "quizzes")
    )
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HF_TOKEN", "hf_test")
    commands = re.findall(r"^hf-scope ([^#\n]*--format[^#\n]*)", text, re.MULTILINE)
    for command in commands:
        export_options.check(build_parser().parse_args(command.split()))
    assert len(commands) > 5
