"""Cut a text into passages about as long as the paragraphs that the models learned from."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from hf_scope.text.cleaning import PARAGRAPH_BREAK, clean

MIN_CHARS = 400
TARGET_CHARS = 800
MAX_CHARS = 1600

# Where to cut a long paragraph, best first. The first leaves out "Dr." and "U.S.".
_CUTS = (
    re.compile(r"(?:\b[a-z]{3,}|\d|\))[.!?][\"'”’)]* (?=[\"'“‘]?[A-Z])"),
    re.compile(r"[.!?][\"'”’)]* |[。！？]"),
    re.compile(" "),
)


@dataclass(frozen=True)
class Passage:
    """Cleaned text whose character `i` stands for `starts[i]:ends[i]` of the document."""

    text: str
    starts: NDArray[np.int32]
    ends: NDArray[np.int32]

    @property
    def start(self) -> int:
        return int(self.starts[0])

    @property
    def end(self) -> int:
        return int(self.ends[-1])


def split_passages(text: str) -> Iterator[Passage]:
    """Join short paragraphs and split long ones. Every visible character is in one passage."""
    cleaned = clean(text)
    for start, end in _join_short(_pieces(cleaned.text)):
        yield Passage(cleaned.text[start:end], cleaned.starts[start:end], cleaned.ends[start:end])


def _pieces(text: str) -> Iterator[tuple[int, int]]:
    for paragraph in re.finditer(rf"\S(?:[^{PARAGRAPH_BREAK}]*\S)?", text):
        start, end = paragraph.span()
        while end - start > MAX_CHARS:
            cut = _best_cut(text, start + MIN_CHARS, min(start + MAX_CHARS, end - MIN_CHARS))
            yield start, cut - (text[cut - 1] == " ")
            start = cut + (text[cut] == " ")
        yield start, end


def _best_cut(text: str, earliest: int, latest: int) -> int:
    ideal = earliest - MIN_CHARS + TARGET_CHARS
    for pattern in _CUTS:
        if cuts := [match.end() for match in pattern.finditer(text, earliest, latest)]:
            return min(cuts, key=lambda cut: abs(cut - ideal))
    return ideal


def _join_short(pieces: Iterator[tuple[int, int]]) -> Iterator[tuple[int, int]]:
    """A short piece joins the next one, so a heading stays with the text below it."""
    first: int | None = None
    for start, end in pieces:
        first = start if first is None else first
        if end - first >= MIN_CHARS:
            yield first, end
            first = None
    if first is not None:
        yield first, end
