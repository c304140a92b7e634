"""Group a column's lines into parts, and tell prose from headings, tables and the rest."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from hf_scope.formats.readers.pdf_lines import Line
from hf_scope.formats.readers.prose import (
    CITATION,
    CODE,
    FORMULA,
    NOTE,
    REFERENCES,
    REFERENCES_TITLE,
    TABLE,
)

PROSE = "prose"
HEADING = "heading"
SCRAP = "scrap"

SENTENCE_END = re.compile(r"[.!?:。！？][\"'”’)\]]*$")
BULLET = re.compile(r"[•◦▪■●‣∙·*–\uf0b7\uf0a7-] ")
_ITEM = re.compile(rf"{BULLET.pattern}|\(?\d{{1,2}}[.)] |\[\d+\] [A-Z]")
_SECTION_NUMBER = re.compile(r"(?:\d{1,2}(?:\.\d+)*\.?|[A-Z](?:\.\d+)*\.|[IVX]+\.) [A-Z]")
_CAPTION = re.compile(r"(?i:table|fig(?:ure|\.)|listing|algorithm) ?[\dIVX.]+(?:[.:]|$| [A-Z|–—])")
_CONTENTS = re.compile(r"(?:\. ?){5}")
_WORD = re.compile(r"[^\W\d_]{2,}")


class Body(NamedTuple):
    """The document's ordinary text. `pitch` is the distance of its lines, in ems."""

    size: float
    pitch: float
    mono: bool
    bold: bool


@dataclass
class Part:
    """`indented`: it starts like a new paragraph. `full`: its last line fills the column."""

    kind: str
    lines: list[Line]
    indented: bool
    full: bool

    @property
    def size(self) -> float:
        return self.lines[0].size

    @property
    def end(self) -> str:
        return self.lines[-1].text[-1]


def parts_of(column: list[Line], body: Body) -> Iterator[Part]:
    if not column:
        return
    rights = sorted(line.right for line in column)
    right = rights[len(rights) * 4 // 5]
    left = Counter(round(line.left) for line in column).most_common(1)[0][0]
    for lines in _groups(column, right, body):
        margin = lines[1].left if len(lines) > 1 else left
        indented = lines[0].left - margin > 0.5 * lines[0].size
        full = right - lines[-1].right < 0.15 * (right - left)
        yield Part(_kind(lines, body), lines, indented, full)


def _groups(column: list[Line], right: float, body: Body) -> Iterator[list[Line]]:
    group = [column[0]]
    for above, line in pairwise(column):
        if _differs(above, line, body) or _starts_paragraph(group, line, right):
            yield group
            group = []
        group.append(line)
    yield group


def _differs(above: Line, line: Line, body: Body) -> bool:
    size = max(above.size, line.size)
    distance = (line.y - above.y) / size
    if abs(above.size - line.size) > 0.07 * size or distance > 2 * body.pitch:
        return True
    if _is_cells(above) and _is_cells(line):
        return False
    runs_on = line.text[0].islower() and not SENTENCE_END.search(above.text)
    if runs_on and above.text.endswith("-"):
        return False
    in_sentence = runs_on and abs(line.left - above.left) < 1 and above.ems > 18
    return (
        distance > (1.5 if runs_on or size > 1.3 * body.size else 1.25) * body.pitch
        or (above.bold > 0.9 and line.bold < 0.5 and not runs_on and above.ems < 30)
        or (line.bold > 0.9 and above.bold < 0.5 and bool(SENTENCE_END.search(above.text)))
        or (not body.mono and (above.mono > 0.95) != (line.mono > 0.95) and not in_sentence)
    )


def _starts_paragraph(group: list[Line], line: Line, right: float) -> bool:
    above = group[-1]
    room = (right - above.right) / line.size
    ended = SENTENCE_END.search(above.text)
    if _ITEM.match(line.text) and (ended or room > 2 or _ITEM.match(group[0].text)):
        return True
    if ended and room > 2 and _CAPTION.match(group[0].text):
        return True
    if len(group) > 1 and all(map(_is_cells, group[-2:])) and not line.gaps and line.ems > 18:
        return True
    if not ended or line.text[0].islower():
        return False
    indented = line.left - above.left > 0.6 * line.size and not _ITEM.match(above.text)
    return indented or room > 1 + 0.7 * len(line.text.split()[0])


def _is_cells(line: Line) -> bool:
    """Justified text has wide gaps too, but then between all its words alike."""
    gaps = (
        line.gaps[1:] if _ITEM.match(line.text) or _SECTION_NUMBER.match(line.text) else line.gaps
    )
    if not gaps:
        return False
    if max(gaps) - min(gaps) < 0.3 and len(line.text.split()) == len(gaps) + 1 > 2:
        return len(_WORD.findall(line.text)) < len(gaps) or max(gaps) > 4
    return max(gaps) > 1.6 or len(gaps) > 2


def _kind(lines: list[Line], body: Body) -> str:
    text = " ".join(line.text for line in lines)
    if not body.mono and _share(lines, "mono") > 0.85:
        return CODE
    if _CAPTION.match(text):
        return NOTE
    if _CONTENTS.search(text):
        return SCRAP
    if _is_heading(lines, text, body):
        return HEADING
    wordy = sum(map(len, _WORD.findall(text))) / len(text.replace(" ", ""))
    if _share(lines, "math") > 0.25 or ("=" in text and wordy < 0.5):
        return FORMULA
    if 2 * sum(map(_is_cells, lines)) >= len(lines):
        return TABLE
    if re.match(r"\[\d+\] [A-Z]", text) and CITATION.search(text):
        return REFERENCES
    return PROSE if wordy > 0.4 else SCRAP


def _share(lines: list[Line], name: str) -> float:
    total = sum(getattr(line, name) * len(line.text) for line in lines)
    return float(total / sum(len(line.text) for line in lines))


def _is_heading(lines: list[Line], text: str, body: Body) -> bool:
    if any(map(_is_cells, lines)):
        return False
    if REFERENCES_TITLE.fullmatch(text):
        return True
    size, words = lines[0].size / body.size, len(text.split())
    if len(lines) > 3 or words > 25 or size < 0.85 or not re.search(r"[^\W\d_]{3}", text):
        return False
    if size > 1.12:
        return words < 12 or not text.endswith(".")
    if words > 14 or text[0].islower() or text.endswith((",", ";", ":")):
        return False
    if _share(lines, "bold") > 0.9 and not body.bold:
        return words < 8 or not text.endswith(".")
    is_numbered = _SECTION_NUMBER.match(text) and not (_ITEM.match(text) and words > 5)
    return not text.endswith(".") and (text.isupper() or bool(is_numbered))
