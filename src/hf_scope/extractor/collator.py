"""Pad windows into a batch."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor

from hf_scope.extractor.losses import IGNORED

# Padding tokens are masked out, so any id serves, and the collator needs no tokenizer.
PADDING = {
    "input_ids": 0,
    "attention_mask": 0,
    "word_tokens": 0,
    "word_features": 0,
    "word_heads": -1,
    "word_groups": 0,
    "span_features": 0,
    "labels": IGNORED,
}


@dataclass(frozen=True)
class ScopeCollator:
    """Turns rows of `ScopeProcessor.encode_dataset` into the model's inputs.

    Args:
        processor: Not needed; accepted because other transformers collators take one.
        pad_to_multiple_of: Fewer distinct shapes let CPU and GPU kernels be reused.
    """

    processor: Any = None
    pad_to_multiple_of: int = 1

    def __call__(self, windows: Sequence[Mapping[str, Any]]) -> dict[str, Tensor]:
        return {
            name: self._pad([window[name] for window in windows], padding)
            for name, padding in PADDING.items()
            if name in windows[0]
        }

    def _pad(self, rows: list[Any], padding: int) -> Tensor:
        arrays = [np.asarray(row) for row in rows]
        longest = max(map(len, arrays))
        length = longest + -longest % self.pad_to_multiple_of
        batch = np.full((len(arrays), length, *arrays[0].shape[1:]), padding, dtype=np.int64)
        for target, array in zip(batch, arrays, strict=True):
            target[: len(array)] = array
        return torch.from_numpy(batch)
