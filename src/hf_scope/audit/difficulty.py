"""Easy and difficult questions (section 2.2): those that share most words with their context."""

from collections.abc import Sequence

HALVES = ("easy", "difficult")


def halves(overlaps: Sequence[float]) -> list[str]:
    """Each question's half. Ties go by order, so the halves differ by one question at most."""
    ranked = sorted(range(len(overlaps)), key=overlaps.__getitem__)
    difficult = set(ranked[: len(ranked) // 2])
    return ["difficult" if number in difficult else "easy" for number in range(len(overlaps))]
