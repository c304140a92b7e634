"""Headings in plain text and Markdown."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import NamedTuple

_MARKED = r"^\#{1,6}[ \t]+(?P<marked>[^\r\n]{1,200})"
# A short line on its own, which ends in no punctuation mark of a sentence.
_BARE = (
    r"(?:\A|(?<=\n\n)|(?<=\n\r\n))(?P<bare>[^\W_][^\r\n]{0,78}[\w)])(?=[ \t]*(?:\r?\n){2}|\s*\Z)"
)
_HEADING = re.compile(f"{_MARKED}|{_BARE}", re.MULTILINE)


class Heading(NamedTuple):
    start: int
    end: int
    title: str


def find_headings(text: str) -> Iterator[Heading]:
    """A bare line of more than a few words counts only above other text: it may be a sentence."""
    last = len(text.rstrip())
    for match in _HEADING.finditer(text):
        most_words = 8 if match.end() < last else 3
        if match["marked"] or len(match["bare"].split()) <= most_words:
            yield Heading(*match.span(), (match["marked"] or match["bare"]).strip("# \t"))


def heading_above(offset: int, headings: Sequence[Heading]) -> Heading | None:
    """The last one that starts at or before `offset`."""
    count = bisect_right(headings, offset, key=lambda heading: heading.start)
    return headings[count - 1] if count else None
