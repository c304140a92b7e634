"""Self-contained HTML pages of spans and of pairs. They hold no script and fetch nothing."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from hf_scope.formats.exports import FORMAT_VERSION
from hf_scope.formats.exports.output import to_json
from hf_scope.formats.exports.passages import answer_span, by_passage, citation
from hf_scope.text.records import Document, Pair, Span

_UNPRINTABLE = re.compile("[\x00-\x08\x0e-\x1f\x7f\ud800-\udfff]")


@dataclass(frozen=True)
class _Piece:
    """A stretch of text. `ends` numbers the answers that end with it."""

    text: str
    marked: bool
    ends: list[int]


def spans_page(results: Iterable[tuple[Document, list[Span]]]) -> Iterator[str]:
    """The page in pieces, made as the results come."""
    sections = (
        {
            "heading": document.title or document.id,
            "origin": ", ".join(dict.fromkeys(filter(None, (document.source, document.id)))),
            "metadata": document.metadata,
            "pieces": _pieces(document.text, [(span["start"], span["end"]) for span in spans]),
            "spans": spans,
        }
        for document, spans in results
    )
    return _render("spans.html", sections=sections)


def pairs_page(pairs: list[Pair]) -> Iterator[str]:
    return _render("pairs.html", sections=_sections(pairs), total=len(pairs))


def pairs_fragment(pairs: list[Pair]) -> str:
    """The passages and their pairs, styled, to go inside another page."""
    return "".join(_render("fragment.html", sections=_sections(pairs)))


def _sections(pairs: list[Pair]) -> list[dict[str, Any]]:
    passages = [sorted(passage, key=answer_span) for passage in by_passage(pairs)]
    return [
        {
            "heading": passage[0].title or passage[0].document_id,
            "origin": citation(passage[0]),
            "metadata": passage[0].metadata,
            "pieces": _pieces(passage[0].context, [answer_span(pair) for pair in passage]),
            "pairs": passage,
        }
        for passage in passages
    ]


def _pieces(text: str, spans: Sequence[tuple[int, int]]) -> Iterator[_Piece]:
    """The whole text once, cut at every span's ends, since spans may overlap."""
    opening = Counter(start for start, _ in spans)
    closing = defaultdict(list)
    for number, (_, end) in enumerate(spans, start=1):
        closing[end].append(number)
    depth = 0
    for start, end in pairwise(sorted({0, len(text), *opening, *closing})):
        depth += opening[start] - len(closing[start])
        yield _Piece(text[start:end], depth > 0, closing[end])


def _render(template: str, **values: Any) -> Iterator[str]:
    pieces = _templates().get_template(template).generate(version=FORMAT_VERSION, **values)
    return (_UNPRINTABLE.sub("\ufffd", piece) for piece in pieces)


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader("hf_scope.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    templates.filters["score"] = lambda score: "–" if score is None else f"{score:.2f}"
    templates.filters["plain"] = lambda value: value if isinstance(value, str) else to_json(value)
    return templates
