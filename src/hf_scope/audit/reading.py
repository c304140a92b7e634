"""How a reader fares: by type and difficulty, and when contexts and answers are changed."""

from collections.abc import Sequence
from typing import Any

from tqdm import tqdm

from hf_scope.audit.difficulty import HALVES
from hf_scope.audit.examples import Row
from hf_scope.audit.profile import Profiled
from hf_scope.audit.scoring import Score, mean_scores, score_answer
from hf_scope.audit.transforms import TRANSFORMS, qa_transform
from hf_scope.questions.protocols import QuestionReader
from hf_scope.questions.types import QUESTION_TYPES
from hf_scope.text.batching import batched


class _Scorer:
    """Reads each question and context once: a transform leaves many of them as they were."""

    def __init__(self, reader: QuestionReader) -> None:
        self.reader = reader
        self.answers: dict[tuple[str, str], str | ValueError] = {}

    def scores(self, rows: Sequence[Row], name: str) -> list[Score]:
        new = [pair for pair in dict.fromkeys(map(_asked, rows)) if pair not in self.answers]
        for batch in batched(tqdm(new, name, unit=" questions", leave=False, disable=None), 128):
            self.answers.update(zip(batch, self._read(batch), strict=True))
        return [
            score_answer(answer, row["answers"]["text"]) if isinstance(answer, str) else (0.0, 0.0)
            for row, answer in ((row, self.answers[_asked(row)]) for row in rows)
        ]

    def _read(self, batch: list[tuple[str, str]]) -> list[str | ValueError]:
        contexts = [context for _, context in batch]
        try:
            readings = self.reader.read([question for question, _ in batch], contexts)
        except ValueError as error:  # Such as a question that is too long: find out which.
            return [error] if len(batch) == 1 else [self._read([pair])[0] for pair in batch]
        if len(readings) != len(batch):
            raise ValueError("the reader must return one reading for each question")
        return [
            context[slice(*reading["answer"])] if reading["answer"] else ""
            for context, reading in zip(contexts, readings, strict=True)
        ]


def probe_reader(
    reader: QuestionReader, questions: Sequence[Profiled], seed: int
) -> dict[str, Any]:
    """`conditions` are over the answerable questions, since a transform needs an answer."""
    placed = [(question, question.row) for question in questions if question.row]
    scorer = _Scorer(reader)
    scores = scorer.scores([row for _, row in placed], "original")

    def by(attribute: str, names: Sequence[str]) -> dict[str, Any]:
        kinds = [getattr(question, attribute) for question, _ in placed]
        return {
            name: mean_scores(s for s, kind in zip(scores, kinds, strict=True) if kind == name)
            for name in names
        }

    answerable = [row for _, row in placed if row["answers"]["text"]]
    conditions = {"original": mean_scores(scorer.scores(answerable, "original")) | {"changed": 0}}
    for name in TRANSFORMS:
        rows = list(map(qa_transform(name, seed), answerable))
        changed = sum(new != old for new, old in zip(rows, answerable, strict=True))
        conditions[name] = mean_scores(scorer.scores(rows, name)) | {"changed": changed}
    return {
        "overall": mean_scores(scores),
        "by_type": by("type", QUESTION_TYPES),
        "by_difficulty": by("half", HALVES),
        "by_copied_share": by("copied_half", HALVES),
        "conditions": conditions,
        "refused": [
            question.example.finding(cause=str(answer))
            for question, row in placed
            if isinstance(answer := scorer.answers[_asked(row)], ValueError)
        ],
    }


def _asked(row: Row) -> tuple[str, str]:
    return row["question"], row["context"]
