"""From the scores of candidates to the spans that a user sees."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hf_scope.extractor.modeling import NOT_A_CANDIDATE
from hf_scope.text.records import Span


class Candidate(NamedTuple):
    start: int
    end: int
    score: float


@dataclass(frozen=True, kw_only=True)
class Decoding:
    """Keep spans that score `threshold` or more, and of those at most the `top_k` best."""

    threshold: float
    top_k: int | None = None
    allow_overlap: bool = False

    def __post_init__(self) -> None:
        if not 0 <= self.threshold <= 1:
            raise ValueError(f"threshold must be from 0 to 1, got {self.threshold}")
        if self.top_k is not None and self.top_k < 1:
            raise ValueError(f"top_k must be 1 or more, got {self.top_k}")


def candidates(
    logits: NDArray[Any], word_offsets: NDArray[Any], threshold: float
) -> list[Candidate]:
    """One window's candidates from `threshold` up. `logits` is [words or more, width]."""
    logits = logits[: len(word_offsets)].astype(np.float64)
    scores = np.exp(-np.logaddexp(0, -logits))
    first, extra = np.nonzero((scores >= threshold) & (logits != NOT_A_CANDIDATE))
    columns = word_offsets[first, 0], word_offsets[first + extra, 1], scores[first, extra]
    return list(map(Candidate, *(column.tolist() for column in columns)))


def select(found: Iterable[Candidate], decoding: Decoding) -> list[Candidate]:
    """In order of place. Of spans that overlap, the best one wins."""
    kept: dict[tuple[int, int], Candidate] = {}
    taken: set[int] = set()
    for candidate in sorted(found, key=lambda c: (-c.score, c.start, c.end)):
        if len(kept) == decoding.top_k:
            break
        if not decoding.allow_overlap:
            covered = range(candidate.start, candidate.end)
            if not taken.isdisjoint(covered):
                continue
            taken.update(covered)
        kept.setdefault(candidate[:2], candidate)
    return sorted(kept.values())


def to_spans(text: str, found: Iterable[Candidate]) -> list[Span]:
    return [
        Span(text=text[c.start : c.end], start=c.start, end=c.end, score=c.score) for c in found
    ]
