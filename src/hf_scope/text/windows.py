"""Fit a passage's words into windows of a limited number of tokens."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Window:
    """Ranges of words and tokens. Spans that start at `handover` or later are the next window's."""

    words: slice
    tokens: slice
    handover: int


def align(token_offsets: NDArray[np.int64], word_offsets: NDArray[np.int64]) -> NDArray[np.int64]:
    """[words, 2]: the range of tokens that share a character with each word. It may be empty."""
    first = np.searchsorted(token_offsets[:, 1], word_offsets[:, 0], side="right")
    stop = np.searchsorted(token_offsets[:, 0], word_offsets[:, 1], side="left")
    return np.stack([first, np.maximum(first, stop)], axis=1)


def split_windows(
    word_tokens: NDArray[np.int64], sentence: NDArray[np.int32], max_tokens: int, overlap: int
) -> Iterator[Window]:
    """Windows that end at sentence ends and together hold every word's tokens.

    A sentence too long for one window is cut with `overlap` words in common, so that a span
    across the cut is whole in the second. A word too long for one is read in several.
    """
    count = len(word_tokens)
    sentence_starts = np.flatnonzero(np.diff(sentence)) + 1
    first = 0
    while first < count:
        begin = int(word_tokens[first, 0])
        stop = handover = int(np.searchsorted(word_tokens[:, 1], begin + max_tokens, side="right"))
        if stop <= first:
            end = int(word_tokens[first, 1])
            for at in range(begin, end, max_tokens):
                yield Window(
                    slice(first, first + 1), slice(at, min(at + max_tokens, end)), first + 1
                )
            first += 1
            continue
        if stop < count:
            ends = sentence_starts[(sentence_starts > first) & (sentence_starts <= stop)]
            if len(ends):
                stop = handover = int(ends[-1])
            else:
                handover = stop - min(overlap, (stop - first) // 2)
        yield Window(slice(first, stop), slice(begin, int(word_tokens[stop - 1, 1])), handover)
        first = handover
