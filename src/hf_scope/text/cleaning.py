"""A tidy copy of a text for models to read, with the way back to the user's offsets."""

import unicodedata
from dataclasses import dataclass

import numpy as np
import regex
from numpy.typing import NDArray

PARAGRAPH_BREAK = "\n"

_BLANK = r"[\s\p{Cc}\u200b\ufeff]"
_UNTIDY = regex.compile(
    rf"(?P<blank>{_BLANK}{{2,}}|(?! ){_BLANK})|(?P<surrogate>\p{{Cs}})|(?P<marked>\S\p{{M}}+)"
)
_BREAKS = regex.compile(r"(?:(?>\r\n|\r|\n)[^\r\n]*){2}|[\f\u2029]")


@dataclass(frozen=True)
class CleanText:
    """`text[i]` stands for the original's characters `starts[i]:ends[i]`."""

    text: str
    starts: NDArray[np.int32]
    ends: NDArray[np.int32]


def clean(text: str) -> CleanText:
    """Make each run of white space one space, or one newline where it holds a blank line.

    Accents are composed and map back together with their letter, so no span can part them.
    """
    pieces: list[str] = []
    rewrites: list[tuple[int, int, int]] = []
    done = 0
    for match in _UNTIDY.finditer(text):
        replacement = _tidy(match)
        pieces += [text[done : match.start()], replacement]
        rewrites.append((*match.span(), len(replacement)))
        done = match.end()
    pieces.append(text[done:])

    starts = np.arange(len(text), dtype=np.int32)
    ends = starts + 1
    copies = np.ones(len(text), dtype=np.int32)
    for start, end, length in rewrites:
        ends[start] = end
        copies[start:end] = 0
        copies[start] = length
    return CleanText("".join(pieces), starts.repeat(copies), ends.repeat(copies))


def _tidy(match: "regex.Match[str]") -> str:
    if match.lastgroup == "blank":
        return PARAGRAPH_BREAK if _BREAKS.search(match[0]) else " "
    if match.lastgroup == "surrogate":
        return "\ufffd"
    return unicodedata.normalize("NFC", match[0])


def one_line(text: str) -> str:
    """The cleaned text without its paragraph breaks."""
    return _UNTIDY.sub(_tidy, text).replace(PARAGRAPH_BREAK, " ").strip()
