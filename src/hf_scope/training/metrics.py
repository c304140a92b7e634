"""Exact-span scores during training, and the threshold that makes them best."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from hf_scope.extractor.decoding import Decoding, candidates, select
from hf_scope.text.span_scores import scores_from_counts
from hf_scope.training.prior import require_encoded

if TYPE_CHECKING:
    from datasets import Dataset
    from transformers import EvalPrediction


def span_metrics(
    dataset: "Dataset",
    *,
    threshold: float | None = None,
    min_spans: float = 0.0,
    allow_overlap: bool = False,
) -> Callable[["EvalPrediction"], dict[str, float]]:
    """`compute_metrics` for a Trainer that evaluates on the encoded `dataset`.

    It gives precision, recall, f1, avg_spans and threshold. Without a `threshold` it takes the
    one with the best F1, among those that give at least `min_spans` spans a text.
    Answers that no candidate matches count as misses.
    """
    require_encoded(dataset, "span_metrics")
    answers, texts, windows = sum(dataset["num_spans"]), len(set(dataset["row"])), len(dataset)
    decoding = Decoding(threshold=threshold or 0.0, allow_overlap=allow_overlap)

    def compute_metrics(prediction: "EvalPrediction") -> dict[str, float]:
        logits, labels = np.asarray(prediction.predictions), np.asarray(prediction.label_ids)
        if len(logits) != windows:
            raise ValueError(f"span_metrics was made for {windows} windows, got {len(logits)}")
        scores, hits = _ranked(logits, labels, decoding)
        cut = _best_threshold(scores, hits, answers, min_spans * texts)
        cut = cut if threshold is None else threshold
        kept = hits[scores >= cut]
        return scores_from_counts(int(kept.sum()), len(kept), answers, texts) | {"threshold": cut}

    return compute_metrics


def _ranked(
    logits: NDArray[Any], labels: NDArray[Any], decoding: Decoding
) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
    """The decoded spans' scores, best first, and whether each is an answer.

    Only logits and labels are read, since the Trainer may reorder the windows.
    """
    words = np.arange(logits.shape[1])[:, None] + np.array([0, 1])
    found = [
        (span.score, marks[span.start, span.end - 1 - span.start] == 1)
        for window, marks in zip(logits, labels, strict=True)
        for span in select(candidates(window, words, decoding.threshold), decoding)
    ]
    ranked = np.array(sorted(found, key=lambda item: -item[0]), dtype=np.float64).reshape(-1, 2)
    return ranked[:, 0], ranked[:, 1] > 0


def _best_threshold(
    scores: NDArray[np.float64], hits: NDArray[np.bool_], answers: int, least: float
) -> float:
    """Halfway between the last span kept and the next, so that rounding moves neither."""
    if not len(scores):
        return 0.0
    count = np.arange(1, len(scores) + 1)
    following = np.r_[scores[1:], 0.0]
    allowed = (count >= min(least, len(scores))) & (scores > following)
    best = np.argmax(np.where(allowed, hits.cumsum() / (count + answers), -1))
    return float((scores[best] + following[best]) / 2)
