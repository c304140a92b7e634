"""What a generator, a reader and a salience model must do. Any object with the method serves."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol, TypedDict, runtime_checkable


@dataclass(frozen=True)
class Answer:
    """A span to ask about. `title` is the subject of the document, where it is known."""

    context: str
    start: int
    end: int
    title: str | None = None

    @property
    def text(self) -> str:
        return self.context[self.start : self.end]


class ScoredQuestion(str):
    """A question with its generator's `confidence`, the geometric mean of token probabilities."""

    confidence: float

    def __new__(cls, text: str, confidence: float) -> "ScoredQuestion":
        question = super().__new__(cls, text)
        question.confidence = confidence
        return question


class Reading(TypedDict):
    """A reader's reply.

    `answer` is `(start, end)` in the context, or None for "no answer". `start_probs[c]` is the
    probability that the answer starts with the token that holds character `c`, and `end_probs[c]`
    that it ends with it; each is a list or array as long as the context.
    """

    answer: tuple[int, int] | None
    start_probs: Any
    end_probs: Any


@runtime_checkable
class QuestionGenerator(Protocol):
    def generate(self, answers: Sequence[Answer], num_questions: int) -> list[list[str]]:
        """Up to `num_questions` questions for each answer, the best first."""


@runtime_checkable
class QuestionReader(Protocol):
    def read(self, questions: Sequence[str], contexts: Sequence[str]) -> list[Reading]:
        """Answer each question from its context alone."""


@runtime_checkable
class SalienceScorer(Protocol):
    def score(self, documents: Sequence[Sequence[str]]) -> list[list[float]]:
        """For each sentence of each document, the probability that a summary would keep it."""
