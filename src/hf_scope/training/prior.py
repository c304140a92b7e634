"""The labelled prior π′ (section 4.4)."""

from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from datasets import Dataset


def estimate_prior(encoded: "Dataset") -> float:
    """The share of labelled answers among the candidates of `processor.encode_dataset`'s result."""
    require_encoded(encoded, "estimate_prior")
    positives = candidates = 0
    for batch in encoded.select_columns("labels").with_format("arrow").iter(1024):
        labels = batch["labels"].combine_chunks().flatten().flatten().to_numpy()
        positives += int(np.sum(labels == 1))
        candidates += int(np.sum(labels >= 0))
    if not positives:
        raise ValueError("the data set has no usable answer, so there is no prior to estimate")
    return positives / candidates


def require_encoded(dataset: "Dataset", caller: str) -> None:
    if "num_unreachable" not in getattr(dataset, "column_names", ()):
        raise ValueError(f"{caller} takes the result of processor.encode_dataset")
