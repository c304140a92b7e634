"""Finding files, and awkward inputs through both `read_documents` and the command line."""

import json
from pathlib import Path

import pytest

from hf_scope.formats.documents import input_files
from support import awkward
from support.documents import Reading, pdf, write

HERON = "The “Heron” sailed in 1933."


@pytest.fixture(autouse=True)
def _in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def run(cli, model_folder):
    """Also checks the offsets, and that the library reads what the command does."""

    def run(*paths, encoding=None):
        options = ["--encoding", encoding] if encoding else []
        status, output, messages = cli("extract", "--model", model_folder, *paths, *options)
        rows = [json.loads(line) for line in output.splitlines()]
        reading = Reading(*paths, encoding=encoding)
        assert [(row["id"], row["text"], row["metadata"]) for row in rows] == [
            (document.id, document.text, document.metadata) for document in reading.documents
        ]
        assert status == bool(reading.errors)
        for row in rows:
            assert row["spans"]
            assert all(row["text"][s["start"] : s["end"]] == s["text"] for s in row["spans"])
        return rows, messages

    return run


def test_folders_and_globs_give_each_file_once_in_order():
    for name in ("b.txt", "a/z.md", "a/[1].txt", "a/.git/x.txt", "a/~$z.docx", "a/c/d.txt"):
        write(f"in/{name}", HERON)
    everything = ["in/a/[1].txt", "in/a/c/d.txt", "in/a/z.md", "in/b.txt"]
    assert input_files(Path("in")) == input_files(["in/**", "./in/b.txt"]) == everything
    assert input_files("in/**/*.txt") == ["in/a/[1].txt", "in/a/c/d.txt", "in/b.txt"]
    as_given = ["in/a/[1].txt", "-", "hf://datasets/a/b?split=x", "*.pdf"]
    assert input_files(as_given) == as_given


def test_folders_that_give_nothing_are_named():
    write("in/a.txt", HERON)
    Path("in/loop").symlink_to(".")
    Path("empty").mkdir()
    reading = Reading("in", "empty", "*.pdf")
    assert reading.ids == ["in/a.txt"]
    assert reading.errors[0].startswith("in/loop: a link to a folder")
    assert reading.errors[1] == "empty: a folder without files"
    assert "*.pdf" in reading.errors[2]


def test_a_glob_does_not_read_the_output(cli, model_folder):
    write("a.jsonl", json.dumps({"text": HERON}))
    words = ("extract", "--model", model_folder, "*.jsonl", "-o", "out.jsonl", "--overwrite")
    assert cli(*words)[0] == 0
    status, _, messages = cli(*words)
    assert status == 2 and "would be read as input" in messages
    assert json.loads(Path("out.jsonl").read_bytes())["text"] == HERON


def test_ids_are_distinct_and_own_fields_are_kept(run):
    files = [write(f"{side}/notes.txt", HERON) for side in ("north", "south")]
    rows, _ = run(*files, write("rows.csv", f"id,team,text\n7,red,{HERON}"))
    assert [(row["id"], row["source"], row["metadata"]) for row in rows] == [
        *((file, file, {}) for file in files),
        ("7", "rows.csv", {"team": "red"}),
    ]


def test_chunks_are_never_merged_or_tidied(run):
    chunks = {"c1": "in 1874. The", "c2": "  <b>Foundry</b>\n\n# closed "}
    write("a.json", json.dumps([{"id": id, "content": text} for id, text in chunks.items()]))
    assert {row["id"]: row["text"] for row in run("a.json")[0]} == chunks
    assert all(document.is_chunk for document in Reading("a.json").documents)


def test_a_folder_of_mostly_useless_files(run):
    reasons = {
        write("in/empty.txt", ""): "holds no text",
        write("in/heading.md", "# Halden Bridge\n"): "holds no prose, only a heading",
        write("in/heading.txt", "Halden Bridge\n"): "holds no prose, only a heading",
        write("in/photo.png", b"\x89PNG"): "cannot read .png files",
    }
    write("in/good.md", f"{HERON}\n\n    x = 1\n\n<table><tr><td>1</table>")
    rows, messages = run("in")
    assert [row["text"] for row in rows] == [HERON]
    assert all(f"{name}: {reason}" in messages for name, reason in reasons.items())
    assert messages.endswith("; skipped: 1 code block, 1 table; 4 inputs not read\n")


@pytest.mark.parametrize("text", awkward.FOREIGN)
def test_other_languages(text, run):
    rows, messages = run(write("a.html", f"<p>{text}"))
    assert rows[0]["text"] == text
    assert "a.html: this does not look like English, and the models are English" in messages


def test_encodings_give_the_same_answers(run):
    encodings = ("utf-8", "utf-8-sig", "utf-16", "cp1252")
    rows, _ = run(*(write(f"{encoding}.txt", HERON.encode(encoding)) for encoding in encodings))
    assert [row["text"] for row in rows] == [HERON] * 4
    assert len({tuple(span["text"] for span in row["spans"]) for row in rows}) == 1


@pytest.mark.parametrize("encoding", ["cp1250", "utf-16-le"])
def test_an_encoding_can_be_named(encoding, run):
    rows, _ = run(write("a.txt", "Łąka lies east.".encode(encoding)), encoding=encoding)
    assert rows[0]["text"] == "Łąka lies east."


def test_broken_text_and_a_scan(run):
    files = write("a.jsonl", json.dumps({"text": awkward.BROKEN})), write("scan.pdf", pdf(None))
    rows, messages = run(*files)
    assert [row["text"] for row in rows] == [awkward.BROKEN]
    assert "scan.pdf: holds no prose, only 1 scanned page" in messages


def test_a_fault_in_every_row_does_not_flood_the_terminal(run):
    _, messages = run(write("a.jsonl", '{"body": "x"}\n' * 500 + "{"))
    assert messages.count("among body") == 10
    assert "line 501: not valid JSON" in messages and "501 inputs not read" in messages
