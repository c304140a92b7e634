"""Put together the document of a file with markup, from its headings and paragraphs."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import takewhile
from typing import NamedTuple

from hf_scope.text.headings import Heading
from hf_scope.text.records import Document

TABLE = "table"
CODE = "code block"
REFERENCES = "reference list"
SCANNED = "scanned page"
NOTE = "note"
FORMULA = "formula"
FRAGMENT = "fragment"

REFERENCES_TITLE = re.compile(
    r"(?:[\dIVX]+\.?\s+)?(?:(?:notes and |selected )?(?:references|bibliography)"
    r"(?: and notes| cited)?|(?:works|literature) cited|reference list)[:.]?",
    re.IGNORECASE,
)
_THANKS_TITLE = re.compile(r"(?:[\dIVX]+\.?\s+)?acknowledge?ments?[:.]?", re.IGNORECASE)
_MOST_THANKS = 2  # Paragraphs. More may be a chapter on a protocol's acknowledgements.
CITATION = re.compile(r"\b(?:1[5-9]|20)\d\d[a-z]?\b|https?://|\bdoi\b")
SUPERSCRIPTS = str.maketrans("0123456789-−+", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻⁺")


class Block(NamedTuple):
    """A paragraph, or from `level` 1 on a heading. `pages` holds (offset in `text`, page)."""

    text: str
    level: int = 0
    pages: tuple[tuple[int, int], ...] = ()


def prose_document(source: str, blocks: Iterable[Block], skipped: Counter[str]) -> Document:
    """`skipped` holds the counts of this file alone."""
    texts: list[str] = []
    headings: list[Heading] = []
    marks: list[tuple[int, int]] = []
    start = 0
    for block in _without_back_matter([block for block in blocks if block.text], skipped):
        if block.level:
            headings.append(Heading(start, start + len(block.text), block.text))
        marks += [(start + offset, page) for offset, page in block.pages]
        texts.append(block.text)
        start += len(block.text) + 2
    skipped[REFERENCES] = min(skipped[REFERENCES], 1)  # Its pieces may have been counted apart.
    return Document(
        id=source,
        text="\n\n".join(texts),
        source=source,
        headings=tuple(headings),
        page_starts=_page_starts(marks),
    )


def _page_starts(marks: list[tuple[int, int]]) -> tuple[int, ...]:
    """A page without prose starts where the next one does."""
    pages = [page for _, page in marks]
    return tuple(marks[bisect_left(pages, page)][0] for page in range(1, max(pages, default=0) + 1))


def _without_back_matter(blocks: list[Block], skipped: Counter[str]) -> Iterator[Block]:
    index = 0
    while index < len(blocks):
        block = blocks[index]
        index += 1
        if REFERENCES_TITLE.fullmatch(block.text):
            section = _section(blocks, index, block.level)
            if _lists_works(section):
                skipped[REFERENCES] += bool(section)
                index += len(section)
                continue
        if block.level and _THANKS_TITLE.fullmatch(block.text):
            section = _section(blocks, index, level=0)
            if len(section) <= _MOST_THANKS:
                skipped[NOTE] += 1
                index += len(section)
                continue
        yield block


def _section(blocks: list[Block], start: int, level: int) -> list[Block]:
    below = (blocks[index] for index in range(start, len(blocks)))
    return list(takewhile(lambda block: not block.level or 0 < level < block.level, below))


def _lists_works(section: list[Block]) -> bool:
    """A manual's chapter on references in C++ is prose."""
    prose = sum(len(block.text) > 80 and not CITATION.search(block.text) for block in section)
    return 2 * prose <= len(section)
