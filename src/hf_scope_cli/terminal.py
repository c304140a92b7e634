"""Results for a person to read."""

import os
import re
from typing import TYPE_CHECKING, TextIO

if TYPE_CHECKING:
    from hf_scope import Document, Pair
    from hf_scope.text.records import Span

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")  # A text must not steer the terminal.


def show_spans(document: "Document", spans: list["Span"], output: TextIO) -> None:
    """The text with its spans in colour, or in [brackets] where there is none."""
    colour = output.isatty() and not os.environ.get("NO_COLOR")
    opening, closing = ("\x1b[1;30;43m", "\x1b[0m") if colour else ("[", "]")
    text = _CONTROL.sub(" ", document.text)
    pieces, done = [], 0
    for span in spans:
        if span["start"] >= done:
            pieces += [
                text[done : span["start"]],
                opening,
                text[span["start"] : span["end"]],
                closing,
            ]
            done = span["end"]
    output.write(f"== {_plain(document.id)}\n{(''.join(pieces) + text[done:]).strip()}\n\n")


def show_pair(pair: "Pair", output: TextIO) -> None:
    note = "  (needs its passage)" if "needs_context" in pair.flags else ""
    output.write(f"Q: {_plain(pair.question)}{note}\nA: {_plain(pair.answers['text'][0])}\n\n")


def _plain(text: str) -> str:
    return " ".join(_CONTROL.sub(" ", text).split())
