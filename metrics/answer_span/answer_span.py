"""Exact-span precision, recall and F1, for `evaluate.load("answer_span")`."""

from typing import Any

import datasets
import evaluate

from hf_scope.text.records import bare_spans
from hf_scope.text.span_scores import score_spans

_USAGE = """
Args:
    predictions, references: For each text, a list of spans with `start` and `end`.
Returns:
    precision, recall and f1 (0 to 1, micro-averaged over distinct spans), and avg_spans.
"""


class AnswerSpan(evaluate.Metric):
    def _info(self) -> evaluate.MetricInfo:
        spans = datasets.List({"start": datasets.Value("int64"), "end": datasets.Value("int64")})
        return evaluate.MetricInfo(
            description="How many extracted spans are exactly the answers that people chose.",
            citation="Bao et al., WSDM 2022, https://doi.org/10.1145/3488560.3498399",
            inputs_description=_USAGE,
            features=datasets.Features(predictions=spans, references=spans),
        )

    def add_batch(self, *, predictions: Any = None, references: Any = None) -> None:
        """Add the spans of several texts."""
        if len(predictions) != len(references):
            raise ValueError(f"got {len(predictions)} predictions for {len(references)} references")
        super().add_batch(predictions=bare_spans(predictions), references=bare_spans(references))

    def add(self, *, prediction: Any = None, reference: Any = None, **plural: Any) -> None:
        """Add the spans of one text."""
        given = {"predictions": prediction, "references": reference} | plural
        self.add_batch(**{name: [spans] for name, spans in given.items()})

    def _compute(self, predictions: Any, references: Any) -> dict[str, float]:
        return score_spans(predictions, references)
