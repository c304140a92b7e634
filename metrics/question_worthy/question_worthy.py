"""The question-worthy score, for `evaluate.load("question_worthy")`."""

from typing import Any

import datasets
import evaluate

from hf_scope.questions.parts import Parts
from hf_scope.questions.scores import NUM_QUESTIONS, score_context, summarize
from hf_scope.text.records import bare_spans

_USAGE = """
Args:
    contexts: The texts.
    predictions: For each text, a list of spans with `start` and `end`.
    generator, reader, salience: "paper", a Hub id, a folder or your own object.
    num_questions: Beams for each span; the best question counts.
    return_spans: Also return `spans`: for each text, each span's scores and question.
    device, precision: Where and how the models run.
Returns:
    score_q, score_w and question_worthy (means from 0 to 1; None without spans), avg_spans, models.
"""


class QuestionWorthy(evaluate.Metric):
    _loaded: tuple[tuple[Any, ...], Parts] | None = None

    def _info(self) -> evaluate.MetricInfo:
        spans = datasets.List({"start": datasets.Value("int64"), "end": datasets.Value("int64")})
        return evaluate.MetricInfo(
            description="Whether spans can be asked about and are worth it, without references.",
            citation="Bao et al., WSDM 2022, https://doi.org/10.1145/3488560.3498399",
            inputs_description=_USAGE,
            features=datasets.Features(predictions=spans, contexts=datasets.Value("string")),
        )

    def add_batch(self, *, predictions: Any = None, contexts: Any = None) -> None:
        """Add several texts with their spans."""
        if contexts is None or isinstance(contexts, str):
            raise ValueError("contexts must be a list of texts")
        super().add_batch(predictions=bare_spans(predictions, contexts), contexts=list(contexts))

    def add(self, *, prediction: Any = None, context: Any = None, **plural: Any) -> None:
        """Add one text with its spans."""
        given = {"predictions": prediction, "contexts": context} | plural
        self.add_batch(**{name: [value] for name, value in given.items()})

    def _compute(
        self,
        predictions: Any,
        contexts: Any,
        generator: Any = None,
        reader: Any = None,
        salience: Any = None,
        num_questions: int = NUM_QUESTIONS,
        return_spans: bool = False,
        device: str = "auto",
        precision: str = "float32",
    ) -> dict[str, Any]:
        wanted = generator, reader, salience, device, precision
        if self._loaded is None or self._loaded[0] != wanted:
            parts = Parts(generator, reader, salience, device=device, precision=precision)
            self._loaded = wanted, parts
        parts = self._loaded[1]
        scored = [
            score_context(parts, context, spans, num_questions)
            for context, spans in zip(contexts, predictions, strict=True)
        ]
        return summarize(scored, parts) | ({"spans": scored} if return_spans else {})
