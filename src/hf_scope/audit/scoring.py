"""SQuAD's exact match and F1, in percent."""

from collections.abc import Iterable, Sequence
from math import sqrt
from statistics import fmean, stdev
from typing import Any

from hf_scope.questions.checks import answer_words, token_f1

Score = tuple[float, float]


def score_answer(prediction: str, answers: Sequence[str]) -> Score:
    """Exact match and F1 against the best of the answers. With none, only "" is right."""
    if not answers:
        return (0.0, 0.0) if prediction else (100.0, 100.0)
    exact = any(answer_words(prediction) == answer_words(answer) for answer in answers)
    return 100.0 * exact, 100 * max(token_f1(prediction, answer) for answer in answers)


def mean_scores(scores: Iterable[Score]) -> dict[str, Any]:
    """`f1_error` is the standard error over questions. Without questions the means are None."""
    listed = list(scores)
    f1 = [f1 for _, f1 in listed]
    return {
        "questions": len(f1),
        "exact_match": fmean(exact for exact, _ in listed) if f1 else None,
        "f1": fmean(f1) if f1 else None,
        "f1_error": stdev(f1) / sqrt(len(f1)) if len(f1) > 1 else None,
    }
