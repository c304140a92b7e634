"""Rows as a reader's inputs, in overlapping windows, and its logits as answers."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hf_scope.audit.examples import Row, read_labels

MAX_QUESTION_TOKENS = 64  # These two are BERT's own for SQuAD.
MAX_ANSWER_TOKENS = 30


@dataclass(frozen=True)
class Window:
    """`question` and `context` are ranges of tokens, and `answer` is the first answer's, if it is
    here whole. `offsets` is [context tokens, 2], into the row's context."""

    inputs: dict[str, list[int]]
    question: range
    context: range
    answer: range
    offsets: NDArray[np.int64]

    def labeled(self) -> dict[str, Any]:
        """The first token stands for "not in this window"."""
        first, last = (self.answer[0], self.answer[-1]) if self.answer else (0, 0)
        return self.inputs | {"start_positions": first, "end_positions": last}


def windows(row: Row, tokenizer: Any, max_tokens: int, stride: int) -> Iterator[Window]:
    """`stride` tokens are shared by neighbours. Text that gives no token gives no window."""
    question, context = (_encodable(row[name]) for name in ("question", "context"))
    encoding = tokenizer(
        question, context, split_special_tokens=True, return_offsets_mapping=True, verbose=False
    )
    sides = encoding.sequence_ids()
    asked, given = ([at for at, own in enumerate(sides) if own == side] for side in (0, 1))
    if not asked or not given:
        return
    offsets = np.array(encoding.pop("offset_mapping"))[given]
    answer = [
        token
        for label in read_labels(row["answers"])[:1]
        for token in np.flatnonzero((offsets[:, 0] < label.end) & (offsets[:, 1] > label.start))
    ]

    limit = min(max_tokens, tokenizer.model_max_length)
    kept = asked[: min(MAX_QUESTION_TOKENS, limit // 3)]
    before = [*range(kept[-1] + 1), *range(asked[-1] + 1, given[0])]
    after = range(given[-1] + 1, len(sides))
    room = limit - len(before) - len(after)
    shared = min(stride, room // 2)
    for at in range(0, max(len(given) - shared, 1), room - shared):
        own, shift = given[at : at + room], len(before) - at
        whole = answer and at <= answer[0] and answer[-1] < at + room
        yield Window(
            {name: [ids[i] for i in (*before, *own, *after)] for name, ids in encoding.items()},
            question=range(kept[0], kept[-1] + 1),
            context=range(len(before), len(before) + len(own)),
            answer=range(answer[0] + shift, answer[-1] + shift + 1) if whole else range(0),
            offsets=offsets[at : at + room],
        )


def best_span(window: Window, logits: NDArray[Any]) -> tuple[float, int, int]:
    """The score and character offsets of the best answer, from logits of [2, tokens]."""
    starts, ends = logits[:, window.context]
    length = np.arange(len(starts)) - np.arange(len(starts))[:, None]
    scores = np.where((length >= 0) & (length < MAX_ANSWER_TOKENS), starts[:, None] + ends, -np.inf)
    first, last = np.unravel_index(scores.argmax(), scores.shape)
    return float(scores[first, last]), int(window.offsets[first, 0]), int(window.offsets[last, 1])


def _encodable(text: str) -> str:
    """Tokenizers refuse lone surrogates. Each becomes one "?", so offsets hold."""
    return text.encode(errors="replace").decode()
