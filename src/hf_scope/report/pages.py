"""Self-contained HTML pages of spans and of pairs. They hold no script and fetch nothing."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from hf_scope.formats.exports.passages import answer_span, by_passage, citation
from hf_scope.report.rendering import render
from hf_scope.text.records import Document, Pair, Span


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
    return render("spans.html", sections=sections)


def pairs_page(pairs: list[Pair]) -> Iterator[str]:
    return render("pairs.html", sections=_sections(pairs), total=len(pairs))


def pairs_fragment(pairs: list[Pair]) -> str:
    """The passages and their pairs, styled, to go inside another page."""
    return "".join(render("fragment.html", sections=_sections(pairs)))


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
