"""Moodle's GIFT format."""

import html
import re
from collections.abc import Iterator

from hf_scope.formats.exports import FORMAT_VERSION
from hf_scope.formats.exports.output import to_json
from hf_scope.formats.exports.passages import citation, origin
from hf_scope.formats.exports.quiz import Item

# Moodle reads a leading "[html]" as a format and "%50%" as a weight, and mangles backslashes.
_MARKUP = re.compile(r"[\\\[]|^%")
# Some importers end a feedback at these even when they are escaped.
_FEEDBACK_MARKUP = re.compile(r"[\\\[~={}]")
_SYNTAX = re.compile(r"[~=#{}:]")
# A typed answer is plain text, so nothing can escape these: a wildcard, a match, a format.
_UNTYPABLE = re.compile(r"[*\\]|->|&&\d|^[%\[]")


def fits_gift(item: Item) -> bool:
    return bool(item.choices) or not _UNTYPABLE.search(item.answer)


def gift_text(items: list[Item]) -> Iterator[str]:
    yield f"// hf-scope quiz, format version {FORMAT_VERSION}\n\n"
    for item in items:
        lead = f"<p><i>{_html(item.lead)}</i></p>" if item.lead else ""
        yield f"// {to_json(origin(item.pair))}\n"
        yield f"::{_html(item.prompt)}::[html]{lead}<p>{_html(item.prompt)}</p>{{\n"
        yield from (f"\t{answer}\n" for answer in _answers(item))
        yield "}\n\n"


def _answers(item: Item) -> list[str]:
    feedback = "#" + _html(f"{item.evidence} ({citation(item.pair)})", _FEEDBACK_MARKUP)
    if not item.choices:
        return [f"={_plain(item.answer)}{feedback}"]
    return [
        f"={_html(choice)}{feedback}" if choice == item.answer else f"~{_html(choice)}"
        for choice in item.choices
    ]


def _html(text: str, markup: re.Pattern[str] = _MARKUP) -> str:
    escaped = html.escape(text, quote=False)
    return _plain(markup.sub(lambda match: f"&#{ord(match[0])};", escaped))


def _plain(text: str) -> str:
    return _SYNTAX.sub(r"\\\g<0>", text)
