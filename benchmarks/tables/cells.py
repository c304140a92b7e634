"""Read a result, and write its figures as a table's cells."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from benchmarks.common import RESULTS

Table = Iterator[Sequence[Any]]  # The header first.
SPAN_COLUMNS = ("Precision", "Recall", "F1", "Interval", "Spans a text")


def result(name: str) -> Any:
    return json.loads((RESULTS / f"{name}.json").read_bytes())


def figures(name: str) -> dict[str, Any]:
    return {key: own for key, own in result(name).items() if key not in ("command", "hardware")}


def span_cells(scores: dict[str, Any], digits: int = 2) -> list[str]:
    low, high = scores["f1_interval"]
    percents = [f"{100 * scores[name]:.{digits}f}" for name in ("precision", "recall", "f1")]
    return [*percents, f"{100 * low:.1f}–{100 * high:.1f}", f"{scores['avg_spans']:.1f}"]


def with_error(scores: dict[str, Any]) -> str:
    return f"{scores['f1']:.1f} ± {scores['f1_error']:.1f}"
