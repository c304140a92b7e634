"""The docs' snippets and commands, with the shipped models on the default back end."""

import functools
import json
import re
import runpy
import shlex
import shutil

import pytest
from datasets import Dataset

from hf_scope.harvest import asking
from support.processes import ROOT
from support.qa_sets import flat_row

GUIDES = ("harvesting", "training-data", "retrieval", "quizzes", "demo", "long-runs")


@pytest.fixture(scope="module")
def asker():
    """The guides harvest the same texts again and again, so each passage is asked about once."""
    real, outcomes = functools.cache(asking.Asker), {}

    class Remembering:
        def __init__(self, settings):
            self.real = real(settings)
            self.engines = self.real.engines

        def __call__(self, piece):
            if piece.key() not in outcomes:
                outcomes[piece.key()] = self.real(piece)
            return outcomes[piece.key()]

    return Remembering


@pytest.fixture
def newcomer(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples/texts", tmp_path / "examples/texts")
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("HF_SCOPE_BACKEND")
    monkeypatch.setattr("evaluate.config.HF_EVALUATE_OFFLINE", True)
    return tmp_path


def blocks(page, language):
    text = (ROOT / page).read_text(encoding="utf-8")
    return "\n".join(re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL))


@pytest.mark.parametrize("page", ["README.md", *(f"docs/{name}.md" for name in GUIDES)])
def test_the_commands_run(page, newcomer, asker, cli, monkeypatch):
    monkeypatch.setattr(asking, "Asker", asker)
    lines = re.findall(r"^hf-scope (.*)", blocks(page, "sh"), re.MULTILINE)
    commands = [shlex.split(line, comments=True) for line in lines]
    commands = [c for c in commands if c[0] != "demo" and not {"--push-to-hub", "corpus/"} & set(c)]
    if not any(c[0] == "harvest" and "pairs.jsonl" in c for c in commands):
        cli("harvest", "examples/texts", "-o", "pairs.jsonl")
    assert commands
    for command in commands:
        status, output, messages = cli(*command)
        assert status == 0, messages
        assert not re.search(r"\b0 (pairs|selected|questions)", messages), messages
        if "-o" in command:
            output = (newcomer / command[command.index("-o") + 1]).stat().st_size
        assert output


@pytest.mark.parametrize(
    "page", ["README.md", "docs/harvesting.md", "docs/auditing.md", "metrics/answer_span/README.md"]
)
def test_the_snippets_run(page, newcomer):
    rows = [flat_row("Orla founded the mill in 1910.", "When was the mill founded?", "1910")]
    (newcomer / "dev.json").write_text(json.dumps(rows))
    code = blocks(page, "python")
    assert code
    exec(code, {"dataset": Dataset.from_list(rows)})


def test_the_map_example(newcomer):
    made = runpy.run_path(str(ROOT / "examples/map_dataset.py"))
    assert "1910" in [span["text"] for span in made["spans"][0]["spans"]]
    assert set(made["pairs"]["document_id"]) == {"mill", "ferry"}
