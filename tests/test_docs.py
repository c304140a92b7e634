import argparse
import dataclasses
import re
from collections import Counter

import pytest
import transformers

import hf_scope
from benchmarks.tables import refreshed
from hf_scope.harvest.verification import DROP_REASONS
from hf_scope_cli.main import COMMANDS, build_parser
from support.processes import ROOT

PAGES = [
    *ROOT.glob("*.md"),
    *ROOT.glob("docs/*.md"),
    *ROOT.glob("metrics/*/README.md"),
    *ROOT.glob("src/hf_scope/pretrained/weights/*/README.md"),
]


def read(page):
    return page.read_text(encoding="utf-8")


def test_the_reference_names_all_that_is_public():
    inherited = {field.name for field in dataclasses.fields(transformers.PreTrainedConfig)}
    fields = {f.name for c in (hf_scope.ScopeConfig, hf_scope.Pair) for f in dataclasses.fields(c)}
    text = read(ROOT / "docs/reference.md") + read(ROOT / "docs/harvesting.md")
    names = {*hf_scope.__all__, *COMMANDS, *DROP_REASONS, *(fields - inherited)}
    assert {name for name in names if not re.search(rf"`{name}\b", text)} == set()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_and_commands_exist(page):
    links = re.findall(r"\]\((?!http)([^)#]+)", read(page))
    assert [link for link in links if not (page.parent / link).exists()] == []
    for command in re.findall(r"^hf-scope ([a-z-]+ [^#|\n]*)", read(page), re.MULTILINE):
        if command.split()[0] in COMMANDS:
            assert isinstance(build_parser().parse_args(command.split()), argparse.Namespace)


def test_no_command_is_refused_for_an_earlier_ones_output():
    commands = re.findall(r"^hf-scope .* -o (\S+)(.*)", "\n".join(map(read, PAGES)), re.MULTILINE)
    outputs = Counter(output for output, rest in commands if "--resume" not in rest)
    assert set(outputs.values()) == {1}, outputs


@pytest.mark.parametrize("page", sorted(ROOT.glob("docs/*.md")), ids=lambda page: page.name)
def test_the_tables_are_those_of_the_results(page):
    assert refreshed(read(page)) == read(page)
