"""Choices that need the whole corpus: near-duplicates, difficulty, and N pairs spread over it."""

import math
from collections import Counter, defaultdict, deque
from collections.abc import Iterable
from dataclasses import dataclass

from hf_scope.harvest.pieces import digest
from hf_scope.questions.checks import answer_words
from hf_scope.questions.overlap import copied_share
from hf_scope.questions.types import QUESTION_TYPES
from hf_scope.text.records import Pair

NEAR_DUPLICATE = 0.7  # The Jaccard index of two questions' words, where their answer is the same.
_COUNTED_PER_PASSAGE = 2  # So that `total` takes at least half as many passages.


@dataclass(frozen=True, kw_only=True)
class Selection:
    """docs/harvesting.md describes the settings, but for `with_dropped`, which a page needs."""

    total: int | None = None
    difficulty: str | None = None
    types: list[str] | None = None
    standalone: bool = False
    seed: int = 0
    with_dropped: bool = False

    def __post_init__(self) -> None:
        if self.total is not None and self.total < 1:
            raise ValueError(f"total must be 1 or more, got {self.total}")
        if unknown := set(self.types or ()) - set(QUESTION_TYPES):
            raise ValueError(f"no type {min(unknown)!r}; there are {', '.join(QUESTION_TYPES)}")


class Pool:
    """Takes pairs as they come, and selects among them. `left_out` counts the rest by cause."""

    def __init__(self, selection: Selection) -> None:
        self._selection = selection
        self._pairs: list[Pair] = []
        self._questions: dict[str, list[frozenset[str]]] = defaultdict(list)
        self._per_passage: Counter[tuple[str | None, str]] = Counter()
        self._counted = 0
        self.left_out: Counter[str] = Counter()

    def add(self, pairs: Iterable[Pair]) -> None:
        for pair in pairs:
            if cause := self._objection(pair):
                self.left_out[cause] += 1
                continue
            self._pairs.append(pair)
            self._per_passage[passage := (pair.source, pair.passage_id)] += 1
            self._counted += self._per_passage[passage] <= _COUNTED_PER_PASSAGE

    def progress(self) -> int:
        """How many pairs a well-spread selection could have now. A difficulty discards half."""
        return min(self._counted, len(self._pairs) // (2 if self._selection.difficulty else 1))

    def has_enough(self) -> bool:
        return self._selection.total is not None and self.progress() >= self._selection.total

    def select(self) -> list[Pair]:
        """In the order in which they came."""
        selection, chosen = self._selection, self._pairs
        if selection.difficulty:
            sign = 1 if selection.difficulty == "hard" else -1
            ranked = sorted(chosen, key=lambda p: sign * copied_share(p.question, p.context))
            chosen = ranked[: max(math.ceil(len(ranked) / 2), selection.total or 0)]
            self.left_out["other_difficulty"] = len(ranked) - len(chosen)
        if selection.total is not None and len(chosen) > selection.total:
            self.left_out["over_total"] = len(chosen) - selection.total
            chosen = _spread(chosen, selection.total, selection.seed)
        wanted = set(map(id, chosen))
        return [pair for pair in self._pairs if id(pair) in wanted]

    def _objection(self, pair: Pair) -> str | None:
        selection = self._selection
        if "dropped" in pair.flags:
            return None if selection.with_dropped else "dropped"
        if selection.standalone and "needs_context" in pair.flags:
            return "needs_context"
        if selection.types and pair.question_type not in selection.types:
            return "other_type"
        words = frozenset(answer_words(pair.question))
        earlier = self._questions[" ".join(answer_words(pair.answers["text"][0]))]
        if any(len(words & other) >= NEAR_DUPLICATE * len(words | other) for other in earlier):
            return "near_duplicate"
        earlier.append(words)
        return None


def _spread(pairs: list[Pair], total: int, seed: int) -> list[Pair]:
    """Documents take turns, and so do the passages of each.

    A passage gives its most question-worthy pair, less the share that the pair's type has so far.
    """
    grouped: dict[tuple[str | None, str], dict[str, list[Pair]]] = defaultdict(dict)
    for pair in sorted(pairs, key=lambda pair: digest(seed, pair.source, pair.passage_id)):
        grouped[pair.source, pair.document_id].setdefault(pair.passage_id, []).append(pair)
    documents = deque(deque(passages.values()) for passages in grouped.values())
    chosen: list[Pair] = []
    types: Counter[str | None] = Counter()

    def merit(pair: Pair) -> float:
        share = types[pair.question_type] / max(len(chosen), 1)
        return (pair.scores.get("question_worthy") or 0) - share

    while len(chosen) < total:
        passages = documents.popleft()
        candidates = passages.popleft()
        candidates.sort(key=merit)
        chosen.append(candidates.pop())
        types[chosen[-1].question_type] += 1
        if candidates:
            passages.append(candidates)
        if passages:
            documents.append(passages)
    return chosen
