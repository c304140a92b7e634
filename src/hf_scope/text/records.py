"""The records that travel between the parts, and the checks on spans that users give."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from numbers import Integral
from typing import Any, TypedDict


class Span(TypedDict):
    """An extracted answer. Offsets count code points; `end` is exclusive."""

    text: str
    start: int
    end: int
    score: float


@dataclass(frozen=True, kw_only=True)
class Document:
    """One file or row of input."""

    id: str
    text: str
    source: str | None = None
    title: str | None = None
    metadata: dict[str, Any] = field(default_factory=dict)


def span_offsets(spans: Any, context: str | None, where: str) -> list[tuple[int, int]]:
    """The `(start, end)` of each span, checked against `context` where there is one."""
    if isinstance(spans, str | Mapping) or not isinstance(spans, Iterable):
        raise ValueError(f"{where}: the spans must be a list, not {type(spans).__name__}")
    return [_offsets(span, context, where) for span in spans]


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
                f"{where}: the span {start}:{end} lies outside its text of {len(context)} characters"
            )
        if span.get("text") not in (None, context[start:end]):
            raise ValueError(
                f"{where}: the answer {span['text']!r} is not at its offset: "
                f"{start}:{end} holds {context[start:end]!r}"
            )
    return start, end
