"""A data set in figures: question types, difficulty, and the answers' lengths and places."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean, median
from typing import Any

import numpy as np

from hf_scope.audit.difficulty import HALVES, halves
from hf_scope.audit.examples import Example, Row, read_labels
from hf_scope.audit.offsets import sound_row
from hf_scope.questions.overlap import bleu_overlap, copied_share, words
from hf_scope.questions.types import QUESTION_TYPES, QuestionClassifier

_LENGTHS = {"1": 1, "2": 2, "3": 3, "4": 4, "5": 5, "6-7": 6, "8-10": 8, "11-15": 11, "16+": 16}
_TENTHS = {f"{10 * n}-{10 * n + 10}%": n / 10 for n in range(10)}


@dataclass(frozen=True)
class Profiled:
    """A question that is not empty. `row` is None if none of its answers could be placed."""

    example: Example
    row: Row | None
    type: str
    bleu: float
    copied: float
    half: str
    copied_half: str

    def to_dict(self) -> dict[str, Any]:
        return {
            "id": self.example.id,
            "question_type": self.type,
            "bleu_overlap": self.bleu,
            "copied_share": self.copied,
            "difficulty": self.half,
        }


def profile(examples: Sequence[Example], classifier: QuestionClassifier) -> list[Profiled]:
    asked = [example for example in examples if words(example.question)]
    distinct = list(dict.fromkeys(example.question for example in asked))
    types = dict(zip(distinct, classifier.classify(distinct), strict=True))
    overlaps = [
        (bleu_overlap(e.question, e.context), copied_share(e.question, e.context)) for e in asked
    ]
    by_bleu, by_copied = (halves([both[side] for both in overlaps]) for side in (0, 1))
    return [
        Profiled(example, sound_row(example), types[example.question], *both, half, copied_half)
        for example, both, half, copied_half in zip(
            asked, overlaps, by_bleu, by_copied, strict=True
        )
    ]


def type_shares(questions: Sequence[Profiled]) -> dict[str, float]:
    counts = Counter(question.type for question in questions)
    return {name: _percent(counts[name], len(questions)) for name in QUESTION_TYPES}


def describe_difficulty(questions: Sequence[Profiled]) -> dict[str, Any]:
    sizes = {text: len(words(text)) for text in {q.example.context for q in questions}}
    lengths = [sizes[question.example.context] for question in questions]
    bleu, copied = [q.bleu for q in questions], [q.copied for q in questions]

    def half(name: str) -> dict[str, Any]:
        own = [question for question in questions if question.half == name]
        return {
            "questions": len(own),
            "copied_share": _mean([question.copied for question in own]),
            "question_words": _mean([len(words(q.example.question)) for q in own]),
            "context_words": _mean([sizes[q.example.context] for q in own]),
        }

    return {
        "bleu_overlap": {
            "median": median(bleu) if bleu else None,
            "correlation_with_context_length": _spearman(bleu, lengths),
        },
        "copied_share": {
            "mean": _mean(copied),
            "correlation_with_context_length": _spearman(copied, lengths),
            "histogram": _histogram(copied, _TENTHS),
        },
        "halves": {name: half(name) for name in HALVES},
    }


def describe_answers(questions: Sequence[Profiled]) -> dict[str, Any]:
    """Of each question's first answer. A position is where it starts, as a share of the context."""
    firsts = [
        (label, q.example.context)
        for q in questions
        if q.row
        for label in read_labels(q.row["answers"])[:1]
    ]
    lengths = [len(label.text.split()) for label, _ in firsts]
    positions = [label.start / len(context) for label, context in firsts]
    return {
        "count": len(firsts),
        "mean_words": _mean(lengths),
        "lengths": _histogram(lengths, _LENGTHS),
        "mean_position": _mean(positions),
        "positions": _histogram(positions, _TENTHS),
    }


def _histogram(values: Sequence[float], bins: dict[str, Any]) -> dict[str, float]:
    """Percent in each bin, given the bins' lower ends."""
    counts, _ = np.histogram(values, [*bins.values(), np.inf])
    return {name: _percent(n, len(values)) for name, n in zip(bins, counts.tolist(), strict=True)}


def _spearman(first: Sequence[float], second: Sequence[float]) -> float | None:
    if min(len(set(first)), len(set(second))) < 2:
        return None
    return float(np.corrcoef(_ranks(first), _ranks(second))[0, 1])


def _ranks(values: Sequence[float]) -> Any:
    """Equal values share their mean rank."""
    _, groups, counts = np.unique(values, return_inverse=True, return_counts=True)
    return (counts.cumsum() - (counts - 1) / 2)[groups]


def _mean(values: Sequence[float]) -> float | None:
    return fmean(values) if values else None


def _percent(part: int, whole: int) -> float:
    return 100 * part / whole if whole else 0.0
