"""Turn a data set's answers into labels on the candidates of its windows."""

import logging
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np
import pyarrow as pa
from datasets import Dataset
from datasets.fingerprint import generate_random_fingerprint
from numpy.typing import NDArray
from tqdm.auto import tqdm

from hf_scope.extractor.losses import IGNORED
from hf_scope.text.batching import batched
from hf_scope.text.records import span_offsets

logger = logging.getLogger(__name__)

_Window = dict[str, Any]


def encode_labeled(
    rows: Iterable[Mapping[str, Any]], encode: Callable[[list[str]], list[list[_Window]]]
) -> Dataset:
    """A row a window. A text's first window carries its `num_spans` and `num_unreachable`."""
    if isinstance(rows, Mapping):
        raise ValueError("expected rows of 'context' and 'spans'; of a DatasetDict, pass one split")
    checked = [_check(row, number) for number, row in enumerate(rows)]
    tables = []
    progress = tqdm(enumerate(checked), "Parsing", len(checked), leave=False, disable=None)
    for batch in batched(progress, 256):
        encoded = encode([context for _, (context, _) in batch])
        labeled = [
            window
            for (number, (_, answers)), windows in zip(batch, encoded, strict=True)
            for window in _label(windows, answers, number)
        ]
        if labeled:
            tables.append(pa.table({key: _column(labeled, key) for key in labeled[0]}))
    if not tables:
        raise ValueError("the data set holds no text")
    dataset = Dataset(pa.concat_tables(tables), fingerprint=generate_random_fingerprint())
    if unreachable := sum(dataset["num_unreachable"]):
        logger.warning(
            "%d of %d answers cannot be labels: they are too wide or not on word boundaries",
            unreachable,
            sum(dataset["num_spans"]),
        )
    return dataset


def _check(row: Any, number: int) -> tuple[str, set[tuple[int, int]]]:
    if not isinstance(row, Mapping) or not isinstance(row.get("context"), str):
        raise ValueError(f"row {number}: expected 'context' (a text) and 'spans'")
    where = f"row {number}" + (f" (id {row['id']})" if "id" in row else "")
    return row["context"], set(span_offsets(row.get("spans"), row["context"], where))


def _label(windows: list[_Window], answers: set[tuple[int, int]], row: int) -> list[_Window]:
    reached = set()
    for window in windows:
        labels = np.where(window["span_features"] > 0, 0, IGNORED).astype(np.int8)
        starts, ends = (
            {offset: word for word, offset in enumerate(column)}
            for column in window["word_offsets"].T.tolist()
        )
        for start, end in answers:
            if start in starts and end in ends:
                first, extra = starts[start], ends[end] - starts[start]
                if 0 <= extra < labels.shape[1] and labels[first, extra] != IGNORED:
                    labels[first, extra] = 1
                    reached.add((start, end))
        window.update(labels=labels, row=row, num_spans=0, num_unreachable=0)
    if windows:
        windows[0].update(num_spans=len(answers), num_unreachable=len(answers - reached))
    return windows


def _column(windows: list[_Window], key: str) -> pa.Array:
    """Built from whole arrays, since going through Python lists takes ten times as long."""
    values: list[NDArray[Any]] = [window[key] for window in windows]
    if np.ndim(values[0]) == 0:
        return pa.array(values)
    joined = np.concatenate(values)
    items = pa.array(joined.ravel())
    if joined.ndim == 2:
        items = pa.FixedSizeListArray.from_arrays(items, joined.shape[1])
    return pa.ListArray.from_arrays(np.cumsum([0, *map(len, values)], dtype=np.int32), items)
