"""Group work into batches."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")


def batched(items: Iterable[T], size: int) -> Iterator[list[T]]:
    """`itertools.batched`, which Python has only from 3.12."""
    if size < 1:
        raise ValueError(f"batch_size must be 1 or more, got {size}")
    stream = iter(items)
    while batch := list(islice(stream, size)):
        yield batch


def by_length(
    run: Callable[[list[T]], Iterable[R]], items: Sequence[T], length: Callable[[T], int], size: int
) -> list[R]:
    """Call `run` on batches of like length, to pad little, and give the results in order."""
    results: dict[int, R] = {}
    for batch in batched(sorted(range(len(items)), key=lambda i: length(items[i])), size):
        results.update(zip(batch, run([items[i] for i in batch]), strict=True))
    return [results[i] for i in range(len(items))]


def lookahead(items: Iterable[T]) -> tuple[Iterator[T], Iterator[T]]:
    """Two iterators over `items`, of which either may run ahead.

    Unlike `itertools.tee`, which frees items 57 at a time, it holds only those between the two.
    """
    stream = iter(items)
    queues: tuple[deque[T], deque[T]] = deque(), deque()

    def branch(own: deque[T], other: deque[T]) -> Iterator[T]:
        while True:
            while own:
                yield own.popleft()
            for item in islice(stream, 1):
                own.append(item)
                other.append(item)
            if not own:
                return

    return branch(*queues), branch(*reversed(queues))
