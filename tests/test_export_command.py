"""`hf-scope export` as a whole: what reaches the output, and what the summary says."""

import json

import pytest

from test_exports import MILL, pair

GOOD = pair()
DROPPED = pair(answer="barley", question="What was ground?", flags=["dropped", "low_score"])
VAGUE = pair(answer="barley", question="What did it grind?", flags=["needs_context"])


@pytest.fixture
def saved(tmp_path):
    path = tmp_path / "pairs.jsonl"
    path.write_text("".join(json.dumps(p.to_dict()) + "\n" for p in (GOOD, DROPPED, VAGUE)))
    return path


def test_a_page_shows_dropped_pairs_unless_some_are_selected(cli, saved):
    _, page, messages = cli("export", saved, "--format", "html")
    assert DROPPED.question in page and "3 pairs written" in messages
    _, page, messages = cli("export", saved, "--format", "html", "--standalone")
    assert GOOD.question in page and DROPPED.question not in page


@pytest.mark.parametrize("name", ["jsonl", "squad"])
def test_one_line_counts_all_that_is_left_out(cli, saved, name):
    _, _, messages = cli("export", saved, "--format", name, "--standalone")
    (line,) = messages.splitlines()
    assert line.endswith("written to standard output; left out: 1 dropped, 1 needs_context")


def test_a_quiz_names_the_option_that_keeps_more(cli, tmp_path):
    (path := tmp_path / "pairs.jsonl").write_text(json.dumps(VAGUE.to_dict()))
    status, _, messages = cli("export", path, "--format", "gift")
    assert status == 2 and "--with-passage" in messages and "1 needs_context" in messages


@pytest.mark.parametrize("command", ["extract", "harvest", "export"])
def test_json_lines_do_not_go_into_another_formats_file_unasked(cli, saved, tmp_path, command):
    status, _, messages = cli(command, saved, "-o", tmp_path / "Quiz.CSV")
    assert status == 2 and "--format" in messages
    assert list(tmp_path.iterdir()) == [saved]


def test_every_corpus_option_counts(cli, saved, tmp_path):
    (tmp_path / "mill.txt").write_text(MILL)
    (tmp_path / "dam.txt").write_text("The dam at Korrin holds 90 million litres of water.")
    corpus = ("--corpus", tmp_path / "mill.txt", "--corpus", tmp_path / "dam.txt")
    status, _, messages = cli("export", saved, "--format", "beir", *corpus, "-o", tmp_path / "set")
    assert status == 0 and "1 question and 2 chunks" in messages


def test_audit_points_into_an_exported_folder(cli, saved, tmp_path):
    cli("export", saved, "--format", "parquet", "-o", tmp_path / "qa")
    status, _, messages = cli("audit", tmp_path / "qa")
    assert status == 2 and str(tmp_path / "qa/data/train.parquet") in messages
