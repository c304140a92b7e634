import io
import json

import pytest

import hf_scope
from support import awkward
from support.processes import python

HERON = "The “Heron” sailed in 1933."


@pytest.fixture
def run(cli, model_folder, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*words, stdin=None):
        if stdin is not None:
            monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(stdin.encode())))
        status, output, messages = cli("extract", "--model", model_folder, *words)
        return status, [json.loads(line) for line in output.splitlines()], messages

    return run


def test_help_does_not_import_torch():
    code = "import sys; from hf_scope_cli.main import build_parser as b; b().format_help()"
    assert python("-c", f"{code}; print('torch' in sys.modules)").stdout == "False\n"


def test_files_and_rows_keep_their_ids_and_fields(run, extract, tmp_path):
    for side in ("north", "south"):
        (tmp_path / side).mkdir()
        (tmp_path / side / "notes.txt").write_bytes(awkward.WRAPPED.encode())
    rows = [{"id": 7, "team": "red", "Context": HERON}, {"text": ""}]
    (tmp_path / "rows.jsonl").write_text("\n".join(map(json.dumps, rows)))
    status, found, _ = run("north", "south/notes.txt", "rows.jsonl")
    assert status == 0
    assert [row["id"] for row in found] == [
        "north/notes.txt",
        "south/notes.txt",
        "7",
        "rows.jsonl:2",
    ]
    assert list(found[2]) == ["id", "source", "text", "spans", "metadata"]
    assert (found[2]["source"], found[2]["metadata"]) == ("rows.jsonl", {"team": "red"})
    assert (found[0]["text"], found[3]["spans"]) == (awkward.WRAPPED, [])
    assert [s["text"] for s in found[0]["spans"]] == [s["text"] for s in extract(awkward.WRAPPED)]


def test_standard_input_as_text_and_as_rows(run):
    assert [row["text"] for row in run("--top-k", 1, stdin=HERON)[1]] == [HERON]
    assert [row["text"] for row in run("-", stdin='{"text": "a"}\n{"text": "b"}')[1]] == ["a", "b"]


def test_bad_inputs_are_named_and_the_rest_is_done(run, tmp_path):
    lines = [
        '{"text": null}',
        "{broken",
        "[1]",
        '{"body": "x"}',
        json.dumps({"text": awkward.BROKEN}),
    ]
    (tmp_path / "rows.jsonl").write_text("\n".join(lines))
    (tmp_path / "photo.png").write_bytes(b"\x89PNG")
    status, found, messages = run("rows.jsonl", "gone.txt", "photo.png")
    assert (status, [row["text"] for row in found]) == (1, [awkward.BROKEN])
    for expected in (
        "rows.jsonl, line 1: 'text' is null",
        "rows.jsonl, line 2: not valid JSON",
        "rows.jsonl, line 3: expected an object",
        "rows.jsonl, line 4: no field text or context or content among body",
        "gone.txt: No such file",
        "photo.png: cannot read .png files",
        "6 inputs not read",
    ):
        assert expected in messages
    with pytest.raises(ValueError, match="line 1"):
        list(hf_scope.read_documents("rows.jsonl"))


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["gone.txt"], "gone.txt: No such file"),
        (["a.txt", "--model", "."], "is not a SCOPE model"),
        (["a.txt", "--model", "./no/such/folder"], "is not a shipped model"),
        (["a.txt", "--threshold", "3"], "threshold must be from 0 to 1"),
        (["a.txt", "--device", "abacus"], "no such device"),
        (["a.txt", "-o", "b.txt"], "b.txt exists"),
        (["a.txt", "-o", "a.txt", "--overwrite"], "would be read as input"),
    ],
)
def test_what_cannot_start_is_one_line(words, message, run, tmp_path):
    for name in ("a.txt", "b.txt"):
        (tmp_path / name).write_text("Kept.")
    status, found, messages = run(*words)
    assert (status, found, messages.count("\n")) == (2, [], 1)
    assert message in messages
    assert (tmp_path / "a.txt").read_text() == (tmp_path / "b.txt").read_text() == "Kept."


def test_other_languages_get_a_warning_and_readable_output(run, tmp_path):
    _, _, messages = run("-o", "out.jsonl", stdin=awkward.FOREIGN[1])
    assert "does not look like English" in messages
    assert awkward.FOREIGN[1] in (tmp_path / "out.jsonl").read_text(encoding="utf-8")


def test_text_output_marks_spans_and_drops_escape_codes(cli, model_folder, tmp_path):
    (tmp_path / "a.txt").write_text("1910\x1b")
    output = cli("extract", tmp_path / "a.txt", "--model", model_folder, "--format", "text")[1]
    assert output.splitlines()[1] == "[1910]"
