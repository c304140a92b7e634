"""The records that travel between the parts, and the checks on spans that users give."""

from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from numbers import Integral
from typing import Any, TypedDict

from hf_scope.text.headings import Heading, find_headings


class Span(TypedDict):
    """An extracted answer. Offsets count code points; `end` is exclusive."""

    text: str
    start: int
    end: int
    score: float


@dataclass(frozen=True, kw_only=True)
class Document:
    """One file or row of input.

    A row `is_chunk`: a retrieval corpus holds it whole, and a file as passages. `headings` are
    those that the file's markup gives; with None they are guessed from the text. `page_starts`
    holds the offset at which each page of a PDF begins.
    """

    id: str
    text: str
    source: str | None = None
    title: str | None = None
    metadata: dict[str, Any] = field(default_factory=dict)
    is_chunk: bool = False
    headings: tuple[Heading, ...] | None = None
    page_starts: tuple[int, ...] = ()

    def page_at(self, offset: int) -> int | None:
        """Counted from 1."""
        return bisect_right(self.page_starts, offset) or None

    def outline(self) -> tuple[Heading, ...]:
        return tuple(find_headings(self.text)) if self.headings is None else self.headings


@dataclass(frozen=True, kw_only=True)
class Chunk:
    """A unit of a retrieval corpus: a row, whole, or a passage of a file from `start` on."""

    format_version: int = 1
    id: str
    document_id: str
    source: str | None
    title: str | None
    page: int | None
    start: int
    text: str
    metadata: dict[str, Any]


@dataclass(frozen=True, kw_only=True)
class Pair:
    """A question with its answer; docs/reference.md describes the fields."""

    format_version: int = 1
    id: str
    document_id: str
    passage_id: str
    source: str | None
    title: str | None
    page: int | None = None
    context: str
    question: str
    question_type: str | None = None
    answers: dict[str, list[Any]]
    context_start: int
    scores: dict[str, float | None]
    flags: list[str]
    metadata: dict[str, Any]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def span_offsets(spans: Any, context: str | None, where: str) -> list[tuple[int, int]]:
    """The `(start, end)` of each span, checked against `context` where there is one."""
    if isinstance(spans, str | Mapping) or not isinstance(spans, Iterable):
        raise ValueError(f"{where}: the spans must be a list, not {type(spans).__name__}")
    return [_offsets(span, context, where) for span in spans]


def bare_spans(
    predictions: Sequence[Any], contexts: Sequence[Any] | None = None
) -> list[list[dict[str, int]]]:
    """Each text's spans, checked, with `start` and `end` alone: evaluate refuses other keys."""
    if contexts is not None:
        if len(contexts) != len(predictions):
            raise ValueError(f"got {len(predictions)} lists of spans for {len(contexts)} contexts")
        for number, context in enumerate(contexts):
            if not isinstance(context, str):
                raise ValueError(f"text {number}: the context is {type(context).__name__}")
    texts = [None] * len(predictions) if contexts is None else contexts
    return [
        [{"start": start, "end": end} for start, end in span_offsets(spans, text, f"text {number}")]
        for number, (spans, text) in enumerate(zip(predictions, texts, strict=True))
    ]


def _offsets(span: Any, context: str | None, where: str) -> tuple[int, int]:
    if not isinstance(span, Mapping) or not all(
        isinstance(span.get(key), Integral) for key in ("start", "end")
    ):
        raise ValueError(f"{where}: a span needs whole numbers 'start' and 'end', got {span!r}")
    start, end = int(span["start"]), int(span["end"])
    if not 0 <= start < end:
        raise ValueError(f"{where}: the span {start}:{end} is empty or starts before the text")
    if context is not None:
        if end > len(context):
            raise ValueError(
                f"{where}: the span {start}:{end} lies outside its text (0:{len(context)})"
            )
        if span.get("text") not in (None, context[start:end]):
            raise ValueError(
                f"{where}: the answer {span['text']!r} is not at its offset: "
                f"{start}:{end} holds {context[start:end]!r}"
            )
    return start, end
