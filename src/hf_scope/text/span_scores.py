"""The paper's measure: micro-averaged precision, recall and F1 over distinct (start, end)."""

from collections.abc import Sequence
from typing import Any

import numpy as np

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


def article_counts(
    predictions: Sequence[Any], references: Sequence[Any], articles: Sequence[str]
) -> np.ndarray:
    """`count_matches`, summed over each article."""
    names, article = np.unique(list(articles), return_inverse=True)
    counts = np.zeros((len(names), 3), dtype=int)
    np.add.at(counts, article, list(map(count_matches, predictions, references)))
    return counts


def resampled_f1(counts: np.ndarray) -> np.ndarray:
    """A bootstrap over articles, whose paragraphs are not independent. Every call makes the same
    draws, so two results can be subtracted."""
    size = len(counts)
    draws = np.random.default_rng(0).multinomial(size, np.full(size, 1 / size), 2000)
    right, predicted, gold = (draws @ counts).T
    return np.asarray(2 * right / np.maximum(predicted + gold, 1))


def interval(draws: np.ndarray) -> list[float]:
    """The middle 95%."""
    return list(map(float, np.quantile(draws, [0.025, 0.975])))


def score_rows(predictions: Sequence[Any], rows: Any) -> dict[str, Any]:
    """The scores against a data set, with F1's interval. Without titles, a row is an article."""
    references, titles = list(rows["spans"]), list(rows["title"])
    articles = titles if len(set(titles)) > 1 else list(map(str, range(len(titles))))
    return score_spans(predictions, references) | {
        "f1_interval": interval(resampled_f1(article_counts(predictions, references, articles))),
        "paragraphs": len(titles),
    }
