"""The paper's measure: micro-averaged precision, recall and F1 over distinct (start, end)."""

from collections.abc import Sequence
from typing import Any

from hf_scope.text.records import span_offsets


def count_matches(predicted: Any, gold: Any, where: str = "spans") -> tuple[int, int, int]:
    """For one text: how many distinct spans are right, predicted and gold."""
    ours, theirs = (set(span_offsets(spans, None, where)) for spans in (predicted, gold))
    return len(ours & theirs), len(ours), len(theirs)


def scores_from_counts(right: int, predicted: int, gold: int, texts: int) -> dict[str, float]:
    return {
        "precision": right / max(predicted, 1),
        "recall": right / max(gold, 1),
        "f1": 2 * right / max(predicted + gold, 1),
        "avg_spans": predicted / max(texts, 1),
    }


def score_spans(predictions: Sequence[Any], references: Sequence[Any]) -> dict[str, float]:
    """Each argument holds a list of spans for each text."""
    if len(predictions) != len(references):
        raise ValueError(f"got {len(predictions)} predictions for {len(references)} references")
    counts = [
        count_matches(predicted, gold, f"text {number}")
        for number, (predicted, gold) in enumerate(zip(predictions, references, strict=True))
    ]
    right, predicted, gold = (sum(count[column] for count in counts) for column in range(3))
    return scores_from_counts(right, predicted, gold, len(counts))
