import gzip
import json
import re
from html.parser import HTMLParser

import pytest
from datasets import Dataset, DatasetDict
from hypothesis import given
from hypothesis import strategies as st

from hf_scope import Pair, audit_dataset
from hf_scope.audit import run
from hf_scope.audit.difficulty import halves
from hf_scope.audit.scoring import score_answer
from hf_scope.report.audit_page import audit_page
from hf_scope.report.audit_summary import audit_summary
from support import awkward
from support.parts import Oracle
from support.qa_sets import flat_row, made_up, write_lines

CONTEXT = "Orla Brindle founded the mill in 1910. Her rival shut his bakery in 1910."
WHO, WHEN = "Who founded the mill?", "When did the place close down?"
ROWS = [
    flat_row(CONTEXT, WHO, "Orla Brindle", id="a"),
    flat_row(CONTEXT, WHEN, ("1910", 68), id="b"),
]


class ByFirstWord:
    def __init__(self, name, device):
        pass

    def classify(self, questions):
        return [
            {"Who": "HUM", "When": "NUM"}.get(q.split()[0].rstrip("?"), "DESC") for q in questions
        ]


@pytest.fixture(autouse=True)
def scripted_classifier(monkeypatch, request):
    if "shipped" not in request.node.name:
        monkeypatch.setattr(run, "QuestionClassifier", ByFirstWord)
        monkeypatch.setattr(run, "full_name", str)


def answer_objects(row):
    pairs = zip(*row["answers"].values(), strict=True)
    return [{"text": text, "answer_start": start} for text, start in pairs]


def write(rows, path):
    """In the layout that the file's name starts with."""
    if path.name.startswith("squad"):
        qas = [
            {"id": r["id"], "question": r["question"], "answers": answer_objects(r)} for r in rows
        ]
        lines = [{"version": "1", "data": [{"paragraphs": [{"context": CONTEXT, "qas": qas}]}]}]
    elif path.name.startswith("mrqa"):
        qas = [
            {"qid": r["id"], "question": r["question"], "detected_answers": [detected(*a.values())]}
            for r in rows
            for a in answer_objects(r)
        ]
        tokens = [[word[0], word.start()] for word in re.finditer(r"\S+", CONTEXT)]
        lines = [{"header": {}}, {"context": CONTEXT, "context_tokens": tokens, "qas": qas}]
    elif path.suffix == ".parquet":
        Dataset.from_list(rows).to_parquet(path)
        return path
    else:
        lines = {"array.json": [rows], "data.json": [{"data": rows}]}.get(path.name, rows)
    write_lines(path, lines)
    if path.suffix == ".gz":
        path.write_bytes(gzip.compress(path.read_bytes()))
    return path


def detected(text, start):
    return {"text": text, "char_spans": [[start, start + len(text) - 1]]}


def ids(findings):
    return [finding["id"] for finding in findings]


FILES = ["squad.json", "squad.json.gz", "mrqa.jsonl.gz", "flat.jsonl", "lines.json", "array.json"]
FILES += ["data.json", "flat.parquet"]


@pytest.mark.parametrize("name", FILES)
def test_each_layout_is_audited_and_repaired_alike(name, tmp_path, cli):
    rows = [flat_row(CONTEXT, WHO, ("Orla Brindle", 2), id="a"), ROWS[1]]
    rows.append(flat_row(CONTEXT, "Why?", ("1910", 0), id="c"))
    path, copy = write(rows, tmp_path / name), tmp_path / f"copy-{name}"
    status, output, messages = cli("audit", path, "--json", "-", "--repair", copy)
    audit = json.loads(output)
    assert (status, audit["questions"], ids(audit["offset_errors"])) == (0, 3, ["a", "c"])
    assert audit["by_question"] == audit_dataset(rows)["by_question"]
    assert "1 answer repaired" in messages
    repaired = audit_dataset(copy)
    assert (repaired["questions"], ids(repaired["offset_errors"])) == (3, ["c"])


def test_a_repair_keeps_everything_else(tmp_path, cli):
    path = write([flat_row(CONTEXT, WHO, ("the mill", 3), id="a")], tmp_path / "mrqa.jsonl")
    path.write_text(path.read_text() + "not JSON\n")
    cli("audit", path, "--repair", tmp_path / "copy.jsonl")
    before, after = (p.read_text().splitlines() for p in (path, tmp_path / "copy.jsonl"))
    expected = json.loads(before[1])
    expected["qas"][0]["detected_answers"] = [detected("the mill", 21) | {"token_spans": [[3, 4]]}]
    assert [after[0], json.loads(after[1]), after[2]] == [before[0], expected, "not JSON"]


@pytest.mark.parametrize(
    ("answer", "cause", "repair"),
    [
        (("orla", 0), "letter_case", ("Orla", 0)),
        (("1910", 66), "shifted", ("1910", 68)),
        (("(mill)", 24), "punctuation", None),
        (("bakery", 900), "elsewhere", ("bakery", 58)),
        (("bakery", 58 - len(CONTEXT)), "elsewhere", ("bakery", 58)),
        (("1910", 0), "ambiguous", None),
        (("bake", 0), "absent", None),
    ],
)
def test_only_certain_repairs_are_offered(answer, cause, repair):
    context = CONTEXT.replace("mill in", "mill, n")
    (error,) = audit_dataset([flat_row(context, WHO, answer)])["offset_errors"]
    assert (error["cause"], error["repair"] and tuple(error["repair"].values())) == (cause, repair)


def test_the_profile_of_a_small_set():
    audit = audit_dataset(
        [*ROWS, flat_row("Rain fell.", "Who sang?", id="c"), ROWS[0] | {"id": "d"}]
    )
    assert (audit["questions"], audit["contexts"], audit["unanswerable"]) == (4, 2, 1)
    assert audit["question_types"] == {"HUM": 75, "LOC": 0, "ENTY": 0, "DESC": 0, "NUM": 25}
    assert [q["id"] for q in audit["by_question"] if q["difficulty"] == "easy"] == ["a", "d"]
    assert audit["difficulty"]["halves"]["easy"]["copied_share"] == pytest.approx(6 / 9)
    assert audit["answers"]["mean_words"] == pytest.approx(5 / 3)
    assert audit["answers"]["positions"]["90-100%"] == pytest.approx(100 / 3)
    assert halves([0, 0, 0, 0]) == ["difficult", "difficult", "easy", "easy"]


def test_each_fault_has_its_id(tmp_path):
    rows = [
        *ROWS,
        flat_row(CONTEXT, "Why?", "mill", id="a"),
        flat_row(CONTEXT, "How?", "mill", id=""),
        flat_row(CONTEXT, " ", "mill", id="blank"),
        flat_row(CONTEXT, "who founded the mill", "Orla", id="again"),
        flat_row("Skarn did.", WHO, "Skarn", id="reused"),
        flat_row(CONTEXT, "Which bakery?", "bakery", id="told"),
        flat_row(CONTEXT, "What?", ("", 0), id="no text"),
        flat_row(CONTEXT, "Where?", id="promised", is_impossible=False),
        flat_row(CONTEXT, "Whose?", id="fine", is_impossible=True),
        flat_row("", "Whom?", id="no context"),
        flat_row(CONTEXT, "How so?", ("mill", "25"), id="typed"),
        "{broken",
        [1],
    ]
    faults = audit_dataset(write_lines(tmp_path / "rows.jsonl", rows))["faults"]
    assert {kind: ids(found) for kind, found in faults.items()} == {
        "malformed_row": ["typed", "line 14", "line 15"],
        "empty_id": ["line 4"],
        "empty_question": ["blank"],
        "empty_context": ["no context"],
        "empty_answer": ["no text", "promised"],
        "repeated_id": ["a"],
        "repeated_question": ["again"],
        "reused_question": ["reused"],
        "answer_in_question": ["told"],
    }
    assert faults["malformed_row"][0]["cause"] == "'answer_start' is str, not int"


FIELDS = ["context", "question", "answers", "text", "answer_start", "qas", "paragraphs", "id"]
FIELDS += ["detected_answers", "char_spans"]
JUNK = st.recursive(
    st.sampled_from([None, True, -3, 1, 10**30, 0.5, "", "Orla", awkward.BROKEN]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(FIELDS), inner),
    max_leaves=8,
)


@given(st.sampled_from(FIELDS), JUNK, JUNK)
def test_no_row_is_a_crash(field, value, start):
    mrqa = {"question": WHO, "detected_answers": [detected("Orla", 0) | {field: value}]}
    rows = [ROWS[0], ROWS[1] | {field: value}, value, flat_row(CONTEXT, WHO, ("Orla", start))]
    audit = audit_dataset([*rows, {"context": CONTEXT, "qas": [mrqa, start]}])
    assert json.loads(json.dumps(audit, allow_nan=False))["by_question"][0]["id"] == "a"
    assert audit_page([audit]).encode() and audit_summary([audit]).encode()


def test_a_set_of_empty_questions_has_an_audit():
    audit = audit_dataset([flat_row(CONTEXT, "")], reader=Oracle())
    assert (audit["questions"], audit["reader"]["overall"]["f1"]) == (1, None)
    assert "Empty question (1)" in audit_page([audit])


def test_another_language_gets_a_warning(caplog):
    audit_dataset(ROWS)
    assert not caplog.text
    audit_dataset([flat_row(awkward.FOREIGN[1], "青石桥于哪一年通车?", "1921")])
    assert "does not look like English" in caplog.text


def test_leaks_between_splits():
    other = [flat_row("Rain fell.", WHO.upper(), id="x"), flat_row("Skarn  won!", "Why?", id="y")]
    faults = audit_dataset([*ROWS, flat_row("Skarn won.", "How?", id="c")], against=other)["faults"]
    leaks = [
        [(f["id"], f["other_id"]) for f in faults[f"leaked_{k}"]] for k in ("question", "context")
    ]
    assert leaks == [[("a", "x")], [("c", "y")]]


def test_a_reader_that_knows_only_the_answers_words_is_found_out():
    def by_heart(question, context):
        if "Whom" in question:
            raise ValueError("too long")
        at = context.find("Orla Brindle")
        return (at, at + 12) if question == WHO and at >= 0 else None

    rows = [*ROWS, flat_row(CONTEXT, "Why?", id="c"), flat_row(CONTEXT, "Whom?", id="d")]
    reader = audit_dataset(rows, reader=Oracle(by_heart))["reader"]
    assert (reader["overall"]["f1"], ids(reader["refused"])) == (50, ["d"])
    assert [own["f1"] for own in reader["by_type"].values()] == [100, None, None, 50, 0]
    assert {name: (own["f1"], own["changed"]) for name, own in reader["conditions"].items()} == {
        "original": (50, 0),
        "single_sentence": (50, 2),
        "shuffle_words": (0, 1),
        "random_tokens": (0, 2),
        "remove_inner_words": (50, 0),
    }
    assert (
        audit_dataset(rows, reader=Oracle(by_heart), sample=2)["reader"]["overall"]["questions"]
        == 2
    )


def test_scores_are_squads():
    assert score_answer("The mill!", ["dam", "mill"]) == (100, 100)
    assert score_answer("old copper mill", ["the mill"]) == (0, 50)
    assert (score_answer("", []), score_answer("the", [])) == ((100, 100), (0, 0))


def test_missing_spans_touch_no_answer(model_folder, extract):
    missing = audit_dataset(ROWS, missing=model_folder)["missing"]
    expected = {
        (s["start"], s["end"]) for s in extract(CONTEXT) if s["start"] >= 12 and s["end"] <= 68
    }
    expected |= {(s["start"], s["end"]) for s in extract(CONTEXT) if s["start"] >= 72}
    assert {(span["start"], span["end"]) for span in missing["spans"]} == expected != set()
    assert missing["extracted"] > len(expected)


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.attributes, self.text = set(), set(), ""
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.attributes |= dict(attrs).keys()

    def handle_data(self, data):
        self.text += data


def test_two_sets_side_by_side_with_their_text_as_text(tmp_path, cli):
    markup = "<script>alert(1)</script>\x1b[2J"
    first = write_lines(tmp_path / "one.jsonl", [flat_row(CONTEXT, WHO, (markup, 0), id=markup)])
    second = write_lines(tmp_path / "two.jsonl", made_up(3))
    outputs = ("-o", tmp_path / "report.html", "--json", tmp_path / "audit.json")
    status, summary, _ = cli("audit", first, "--compare", second, *outputs)
    audit, page = json.loads(outputs[3].read_bytes()), Page(outputs[1])
    assert (status, audit["questions"], audit["compared"]["questions"]) == (0, 1, 6)
    assert ["HUM", "100.0%", "50.0%"] in [line.split() for line in summary.splitlines()]
    assert "\x1b" not in summary
    assert "<script>alert(1)</script>" in page.text
    assert "svg" in page.tags and "script" not in page.tags
    assert not page.attributes & {"src", "href"}
    assert "--overwrite" in cli("audit", first, *outputs)[2]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("cut.json", '{"data": [{"par', "not valid JSON"),
        ("other.json", '{"rows": []}', "top level: 'data' is missing"),
        ("spans.jsonl", '{"context": "Rain."}', "line 1: 'question' is missing"),
        ("empty.jsonl", "", "holds no question"),
        ("text.parquet", "Rain.", "not a Parquet file"),
    ],
)
def test_a_file_without_questions_gets_one_line(name, content, cause, tmp_path, cli):
    (tmp_path / name).write_text(content)
    status, _, messages = cli("audit", tmp_path / name)
    assert (status, messages.count("\n")) == (2, 1)
    assert name in messages and cause in messages


def test_the_input_is_never_written_over(tmp_path, cli):
    path = write_lines(tmp_path / "rows.jsonl", ROWS)
    assert "is an input" in cli("audit", path, "--repair", path, "--overwrite")[2]
    assert "keeps its format" in cli("audit", path, "--repair", tmp_path / "copy.parquet")[2]


def test_datasets_and_pairs_with_the_shipped_classifier():
    origin = {"document_id": "d", "passage_id": "p", "source": None, "title": None}
    pairs = [
        Pair(**row, **origin, context_start=0, scores={}, flags=[], metadata={}) for row in ROWS
    ]
    audit = audit_dataset(pairs)
    assert audit == audit_dataset(Dataset.from_list(ROWS))
    assert [question["question_type"] for question in audit["by_question"]] == ["HUM", "NUM"]
    with pytest.raises(ValueError, match="give one split"):
        audit_dataset(DatasetDict(train=Dataset.from_list(ROWS)))
