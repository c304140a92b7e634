import datetime
import decimal
import gzip
import io
import json
import tracemalloc

import datasets
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hf_scope import read_documents
from hf_scope.formats.files import split_lines
from support.documents import Reading, read, write

HERON = 'The “Heron” sailed in 1933, "late";\nit came back.'
CELL = '"' + HERON.replace('"', '""') + '"'
ROWS = [{"id": "a", "Text": HERON, "team": "red"}, {"id": "b", "Text": "It sank.", "team": "blue"}]
CSV = f"id,Text,team\na,{CELL},red\nb,It sank.,blue\n"
LINES = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in ROWS)


@pytest.fixture(autouse=True)
def _in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def parquet(rows):
    file = io.BytesIO()
    pq.write_table(pa.Table.from_pylist(rows), file)
    return file.getvalue()


def assert_are_the_rows(documents):
    assert [(d.id, d.text, d.metadata, d.is_chunk) for d in documents] == [
        (row["id"], row["Text"], {"team": row["team"]}, True) for row in ROWS
    ]


SAVED = {
    "plain.csv": CSV,
    "semicolons.csv": f"id;Text;team\r\na;{CELL};red\r\nb;It sank.;blue",
    "tabs.tsv": f"id\tText\tteam\ra\t{CELL}\tred\rb\tIt sank.\tblue\r",
    "spaced.csv": f"id, Text, team\na, {CELL}, red\nb, It sank., blue\n",
    "titled.csv": f"sep=,\nContent,,\nShips, 1933\n\n{CSV}",
    "padded.csv": f",id,Text,team,\n,,,,\n,a,{CELL},red,\n\n,b,It sank.,blue,,,\n",
    "joined.csv": CSV.replace("b,It", "id,Text,team\nb,It"),
    "bom.csv": CSV.encode("utf-8-sig"),
    "utf-16.csv": CSV.encode("utf-16"),
    "cp1252.CSV": CSV.encode("cp1252"),
    "packed.csv.gz": gzip.compress(CSV.encode()),
    "plain.jsonl": LINES,
    "utf-16.ndjson": f"\r\n{LINES}\n".encode("utf-16"),
    "packed.jsonl.gz": gzip.compress(LINES.encode()),
    "lines.json": LINES,
    "list.json": json.dumps(ROWS, indent=2),
    "list.jsonl": json.dumps(ROWS, indent=2),
    "wrapped.json": json.dumps({"version": 1, "data": ROWS}),
    "no-suffix": json.dumps(ROWS),
    "plain.parquet": parquet(ROWS),
    "packed.parquet.gz": gzip.compress(parquet(ROWS)),
}


@pytest.mark.parametrize("name", SAVED)
def test_every_way_to_save_rows_gives_the_same(name):
    reading = read(name, SAVED[name])
    assert reading.errors == []
    assert_are_the_rows(reading.documents)


@pytest.mark.parametrize(
    ("name", "content", "texts"),
    [
        ("a.csv", 'text\nOne, two.\n"Three, four."', ["One, two.", "Three, four."]),
        (
            "a.tsv",
            'id\ttext\n1\t"Go," she said.\n2\t"Stop.\n3\tNo.',
            ['"Go," she said.', '"Stop.', "No."],
        ),
        ("a.json", '["One.", "Two."]', ["One.", "Two."]),
        ("a.json", '{"text": "One.", "spans": [{"start": 0}]}', ["One."]),
        ("a.json", '{"data": [{"paragraphs": [{"context": "One.", "qas": []}]}]}', ["One."]),
    ],
)
def test_other_shapes(name, content, texts):
    reading = read(name, content)
    assert (reading.texts, reading.errors) == (texts, [])


def test_no_column_hides_another():
    (document,) = read("a.csv", "text,tag,tag,\nOne.,x,y,z").documents
    assert document.metadata == {"tag": "x", "tag column 3": "y", "column 4": "z"}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "Ships\nbody;team\nOne.;red, white, green\nTwo.;blue"),
        ("a.parquet", parquet([{"body": "One.", "team": "red"}, {"body": "Two.", "team": "blue"}])),
    ],
    ids=["csv", "parquet"],
)
def test_a_missing_field_is_one_error_that_lists_the_fields(name, content):
    (error,) = read(name, content).errors
    assert error.startswith(name) and "among body, team; name the right one with --text-f" in error
    reading = Reading(name, text_field="BODY")
    assert (reading.texts, reading.ids) == (["One.", "Two."], [f"{name}:1", f"{name}:2"])


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "id,text\n1,One, two\n2,Good.", "line 2: 3 cells under a header of 2"),
        ("a.csv", 'id,text\n1,"One\n"two"\n2,Good.', "line 2: a quote is unclosed or not doubled"),
        ("a.csv", "id,text\n1\n2,Good.", "line 2: 'text' is null"),
        ("a.csv", b"id,text\n1,Caf\xe9\n2,Good.", "line 2: the byte 0xe9 does not fit"),
        ("a.jsonl", b'{"text": "Caf\xe9"}\n{"text": "Good."}', "line 1: the byte 0xe9"),
        ("a.jsonl", "[" * 100_000 + '\n{"text": "Good."}', "line 1: the JSON is nested too deeply"),
        ("a.json", '[{"text": "", "x": ' + "[" * 100 + "]" * 100 + '}, "Good."]', "row 1: nested"),
        ("a.parquet", parquet([{"text": None}, {"text": "Good."}]), "row 1: 'text' is null"),
    ],
    ids=range(8),
)
def test_a_bad_row_is_named_and_the_next_is_read(name, content, message):
    reading = read(name, content, encoding="utf-8")
    assert reading.texts == ["Good."]
    (error,) = reading.errors
    assert error.startswith(f"{name}, {message}")


def test_metadata_is_strict_json():
    row = {"text": "One.", "day": datetime.date(1933, 5, 1), "raw": b"\xff", "x": float("nan")}
    row |= {"price": decimal.Decimal("1.50"), "more": {"limits": [float("inf"), 1.5]}}
    (document,) = read("a.parquet", parquet([row])).documents
    assert document.metadata == {
        **{"day": "1933-05-01", "raw": "/w==", "x": None, "price": "1.50"},
        "more": {"limits": [None, 1.5]},
    }
    assert read("a.jsonl", '{"text": "", "x": 1e999}').documents[0].metadata == {"x": None}


def test_data_set_objects():
    dataset = datasets.Dataset.from_list(ROWS)
    assert_are_the_rows(read_documents(dataset))
    assert_are_the_rows(read_documents(dataset.to_iterable_dataset()))
    chosen = read_documents(dataset.select([1]).remove_columns("id"))
    assert [(document.id, document.text) for document in chosen] == [("0", "It sank.")]
    with pytest.raises(ValueError, match="choose one split of the data set: train"):
        list(read_documents(datasets.DatasetDict(train=dataset)))


def test_a_hub_address(monkeypatch):
    """datasets loads a local folder by the same call as a name on the Hub."""
    monkeypatch.setattr("datasets.config.HF_UPDATE_DOWNLOAD_COUNTS", False)
    write("crew/ships/train.jsonl", '{"id": "c", "Text": "It floats.", "team": "red"}')
    write("crew/ships/test.jsonl", LINES)
    address = "hf://datasets/crew/ships"
    assert [(d.id, d.source) for d in read_documents(address)] == [("c", address)]
    assert_are_the_rows(read_documents(f"{address}?config=default&split=test"))
    assert_are_the_rows(read_documents(f"{address}/test.jsonl"))
    errors = Reading(f"{address}?split=dev", f"{address}?config=big", f"{address}?x=1").errors
    assert "no split dev among train, test" in errors[0]
    assert "'big' not found" in errors[1]
    assert "expected hf://datasets/NAME" in errors[2]


@pytest.mark.parametrize(
    ("name", "top", "row"), [("a.jsonl", "", '{"text": "%s"}\n'), ("a.csv", "text\n", "%s\n")]
)
def test_memory_does_not_grow_with_the_rows(name, top, row):
    def peak(count):
        write(name, top + row % ("The café opened. " * 60) * count)
        tracemalloc.start()
        try:
            assert sum(1 for _ in read_documents(name, encoding="utf-8")) == count
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(5000) < 1.2 * peak(500)


def test_standard_input_is_read_as_it_arrives(monkeypatch):
    lines = iter([b'{"', b'text": "One."}\n', b'{"text": "Two."}\n'])

    class Pipe(io.RawIOBase):
        def readable(self):
            return True

        def readinto(self, buffer):
            line = next(lines, b"")
            buffer[: len(line)] = line
            return len(line)

    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BufferedReader(Pipe())))
    assert next(read_documents("-")).text == "One."
    assert list(lines) == [b'{"text": "Two."}\n']


@given(st.lists(st.text("a\r\n\u2028", max_size=5)))
def test_lines_do_not_depend_on_where_blocks_end(blocks):
    whole = io.StringIO("".join(blocks), newline="").readlines()
    assert list(split_lines(blocks, "a.csv")) == whole


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
@pytest.mark.parametrize("plain_rows", [0, 3001])
def test_the_encoding_of_a_long_file(encoding, plain_rows):
    texts = ["It sank. " * 10] * plain_rows + ["The “Heron” left the café’s quay. " * 3] * 3000
    assert read("a.csv", "\n".join(["text", *texts]).encode(encoding)).texts == texts


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", "x" * 300_000, "a.jsonl, line 1: over the limit of 200,000 characters"),
        ("a.csv", "text\n" + "a\n" * 40 + "x" * 300_000, "a.csv, line 42: over the limit"),
        ("a.txt", "x" * 300_000, "a.txt: over the limit of 200,000 characters"),
        ("a.json.gz", gzip.compress(b" " * 2_000_000), "a.json.gz: unpacks to over 1,000,000"),
        ("a.jsonl.gz", gzip.compress(LINES.encode())[:40], "a.jsonl.gz: a damaged gzip file"),
        ("a.parquet", parquet(ROWS)[:-9], "a.parquet: not readable as Parquet"),
        ("a.csv", CSV.encode("utf-16-le"), "a.csv: not text"),
        ("a.csv", "id,text\n", "a.csv: holds no text"),
        ("a.json", "[1,]", "a.json: not valid JSON"),
    ],
    ids=range(9),
)
def test_limits_and_damaged_files(name, content, message, monkeypatch):
    monkeypatch.setattr("hf_scope.formats.files.MAX_RECORD", 200_000)
    monkeypatch.setattr("hf_scope.formats.files.MAX_UNPACKED", 1_000_000)
    (error,) = read(name, content).errors
    assert error.startswith(message)
