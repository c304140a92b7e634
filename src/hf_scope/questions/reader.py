"""Answers from an extractive question-answering model."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from transformers import AutoModelForQuestionAnswering

from hf_scope.pretrained.loading import load_stock
from hf_scope.questions.protocols import Reading
from hf_scope.text.batching import by_length
from hf_scope.text.cleaning import PARAGRAPH_BREAK, clean, one_line

MAX_TOKENS = 384
MAX_ANSWER_TOKENS = 40
_BATCH_SIZE = 8


@dataclass(frozen=True)
class _Window:
    """`offsets` is [tokens, 2] into the context, for the tokens at `context` of the inputs."""

    number: int
    inputs: dict[str, list[int]]
    context: slice
    offsets: NDArray[np.int64]


class ExtractiveReader:
    """Reads long contexts in overlapping windows. The first token stands for "no answer"."""

    def __init__(
        self, name: str | Path, device: torch.device, dtype: torch.dtype, temperature: float = 1.0
    ) -> None:
        self.name, self.temperature = str(name), temperature
        self.model, self.tokenizer = load_stock(
            AutoModelForQuestionAnswering, name, "reader", device, dtype
        )
        self.max_tokens = min(MAX_TOKENS, self.tokenizer.model_max_length)

    def read(self, questions: Sequence[str], contexts: Sequence[str]) -> list[Reading]:
        windows = [
            window
            for number, asked in enumerate(zip(questions, contexts, strict=True))
            for window in self._windows(number, *asked)
        ]
        logits = by_length(self._logits, windows, lambda w: len(w.inputs["input_ids"]), _BATCH_SIZE)
        scored = groupby(zip(windows, logits, strict=True), key=lambda item: item[0].number)
        found = {number: list(group) for number, group in scored}
        return [self._reading(text, found.get(number, [])) for number, text in enumerate(contexts)]

    def _windows(self, number: int, question: str, context: str) -> Iterator[_Window]:
        cleaned = clean(context)
        encoding = self.tokenizer(
            one_line(question),
            cleaned.text.replace(PARAGRAPH_BREAK, " "),
            split_special_tokens=True,
            return_offsets_mapping=True,
            verbose=False,
        )
        places = [place for place, side in enumerate(encoding.sequence_ids()) if side == 1]
        if not places:
            return
        first, stop = places[0], places[-1] + 1
        room = self.max_tokens - (len(encoding["input_ids"]) - len(places))
        if room < self.max_tokens // 4:
            raise ValueError(f"the question is too long for the reader: {question[:60]}...")
        starts, ends = np.array(encoding.pop("offset_mapping")[first:stop]).T
        offsets = np.c_[cleaned.starts.take(starts, mode="clip"), cleaned.ends[ends - 1]]
        overlap = room // 3
        for at in range(0, max(len(places) - overlap, 1), room - overlap):
            part = slice(first + at, min(first + at + room, stop))
            inputs = {name: ids[:first] + ids[part] + ids[stop:] for name, ids in encoding.items()}
            own = offsets[at : at + room]
            yield _Window(number, inputs, slice(first, first + len(own)), own)

    @torch.inference_mode()
    def _logits(self, windows: list[_Window]) -> Iterator[NDArray[Any]]:
        """For each window [2, 1 + tokens]: start and end logits, of "no answer" and each token."""
        inputs = self.tokenizer.pad(
            [window.inputs for window in windows], padding_side="right", return_tensors="pt"
        )
        output = self.model(**inputs.to(self.model.device))
        logits = torch.stack([output.start_logits, output.end_logits], dim=1).float().cpu().numpy()
        for window, both in zip(windows, logits, strict=True):
            yield np.c_[both[:, :1], both[:, window.context]]

    def _reading(self, context: str, windows: list[tuple[_Window, NDArray[Any]]]) -> Reading:
        """A character's probability is its highest in any window."""
        probs = np.zeros((2, len(context)), dtype=np.float32)
        answer, best = None, 0.0
        for window, logits in windows:
            tokens = torch.from_numpy(logits / self.temperature).softmax(dim=1).numpy()[:, 1:]
            for (start, end), token in zip(window.offsets.tolist(), tokens.T, strict=True):
                probs[:, start:end] = np.maximum(probs[:, start:end], token[:, None])
            span, margin = _best_span(context, window.offsets, logits)
            if margin > best:
                answer, best = span, margin
        return Reading(answer=answer, start_probs=probs[0], end_probs=probs[1])


def _best_span(
    context: str, offsets: NDArray[np.int64], logits: NDArray[Any]
) -> tuple[tuple[int, int], float]:
    """The best span of whole words, and by how much it beats "no answer"."""
    margins = logits[:, 1:] - logits[:, :1]
    cuts_word = [[_inside_word(context, at) for at in side] for side in offsets.T.tolist()]
    starts, ends = np.where(
        np.array(cuts_word) | (offsets[:, 0] >= offsets[:, 1]), -np.inf, margins
    )
    length = np.arange(len(offsets)) - np.arange(len(offsets))[:, None]
    scores = np.where((length >= 0) & (length < MAX_ANSWER_TOKENS), starts[:, None] + ends, -np.inf)
    first, last = np.unravel_index(scores.argmax(), scores.shape)
    return (int(offsets[first, 0]), int(offsets[last, 1])), float(scores[first, last])


def _inside_word(text: str, at: int) -> bool:
    """Scripts from U+2E80 on (Chinese, Japanese) put no spaces between words."""
    return 0 < at < len(text) and all(c.isalnum() and c < "\u2e80" for c in text[at - 1 : at + 1])
