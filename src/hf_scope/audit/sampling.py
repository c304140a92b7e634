"""Seeded samples."""

from collections.abc import Sequence
from random import Random
from typing import TypeVar

T = TypeVar("T")


def drawn(items: Sequence[T], size: int | None, seed: int) -> list[T]:
    """None is all, shuffled. With one seed, a smaller sample is part of a larger one."""
    return Random(seed).sample(items, len(items))[:size]
