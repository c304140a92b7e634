"""Find texts that are nearly the same, from a small sample of each (Broder's bottom-k sketch)."""

import heapq
import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from hashlib import blake2b

MIN_SHARED = 0.5  # Of the longer text's three-word runs: about one word in five may differ.
_SKETCH_SIZE = 96
_MAX_HOLDERS = 20  # A stock phrase would otherwise have every text compared with every other.
_WORD = re.compile(r"[\u2e80-\ud7ff]|[^\W\u2e80-\ud7ff]+")  # Chinese has no spaces.

Sketch = list[int]


def sketch(text: str, earlier: Iterable[int] = ()) -> Sketch:
    """The least hashes of the three-word runs, with those of `earlier` parts of the same text."""
    words = _WORD.findall(text.casefold())
    runs = (" ".join(words[at : at + 3]) for at in range(max(len(words) - 2, 1)))
    hashes = {int.from_bytes(blake2b(run.encode(), digest_size=7).digest()) for run in runs}
    return heapq.nsmallest(_SKETCH_SIZE, hashes.union(earlier))


def near_duplicates(sketches: Sequence[Sketch]) -> Iterator[tuple[int, int]]:
    """Pairs of indices: enough of them to connect each text with those that it resembles."""
    holders: dict[int, list[int]] = defaultdict(list)
    for index, ours in enumerate(sketches):
        shared = Counter(other for value in ours for other in holders[value])
        for other, count in shared.items():
            if count >= len(ours) / 8 and _resemble(ours, sketches[other]):
                yield other, index
        for value in ours:
            if len(holders[value]) < _MAX_HOLDERS:
                holders[value].append(index)


def _resemble(first: Sketch, second: Sketch) -> bool:
    """A full sketch says nothing of hashes above its last, so both are compared up to there."""
    both = first, second
    limit = min((s[-1] for s in both if len(s) == _SKETCH_SIZE), default=float("inf"))
    longer = max(bisect_right(s, limit) for s in both)
    return len(set(first).intersection(second)) >= MIN_SHARED * longer
