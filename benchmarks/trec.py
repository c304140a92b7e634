"""The TREC questions of Li and Roth (2002)."""

import re
from pathlib import Path

from hf_scope.formats.files import numbered_lines, read_text

FILES = {"train": "train_5500.label.gz", "test": "TREC_10.label.gz"}
# We have five classes. What letters stand for is a definition, and a short form is a term.
ABBREVIATIONS = {"ABBR:exp": "DESC", "ABBR:abb": "ENTY"}


def read_trec(data: Path, split: str) -> list[tuple[str, str]]:
    """Each question, spelled as people write, with its label, such as "NUM:date"."""
    lines = numbered_lines(read_text(data / "trec" / FILES[split], "latin-1"))
    rows = (line.strip().split(" ", 1) for _, line in lines)
    return [(re.sub("``|''", '"', text).replace(" n't", "n't"), label) for label, text in rows]


def question_type(label: str) -> str:
    return ABBREVIATIONS.get(label, label.partition(":")[0])
