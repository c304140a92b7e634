"""The question-worthy score (section 4.5)."""

from collections.abc import Iterable, Sequence
from statistics import fmean
from typing import Any

from hf_scope.questions.parts import Parts
from hf_scope.questions.protocols import Answer, Reading
from hf_scope.text.records import span_offsets

NUM_QUESTIONS = 5
SCORES = ("score_q", "score_w", "question_worthy")


def questionability(reading: Reading, start: int, end: int) -> float:
    """Eq. 11: the mean of the reader's probabilities for the span's first and last token."""
    return (float(reading["start_probs"][start]) + float(reading["end_probs"][end - 1])) / 2


def fuse(score_q: float, score_w: float) -> dict[str, float]:
    """Eq. 13."""
    return {"score_q": score_q, "score_w": score_w, "question_worthy": (score_q + score_w) / 2}


def score_context(
    parts: Parts, context: str, spans: Any, num_questions: int = NUM_QUESTIONS
) -> list[dict[str, Any]]:
    """Each span with its three scores and its best question. With no question, score_q is 0."""
    if num_questions < 1:
        raise ValueError(f"num_questions must be 1 or more, got {num_questions}")
    offsets = span_offsets(spans, context, "spans")
    answers = [_trimmed(context, start, end) for start, end in offsets]
    questions = parts.ask(answers, num_questions)
    readings = parts.read([question for own in questions for question in own], context)
    worthiness = parts.worthiness(context, [answer.start for answer in answers])
    scored = []
    for (start, end), answer, own, score_w in zip(
        offsets, answers, questions, worthiness, strict=True
    ):
        tried = [(questionability(readings[q], answer.start, answer.end), str(q)) for q in own]
        score_q, question = max(tried, key=lambda item: item[0], default=(0.0, None))
        span = {"text": context[start:end], "start": start, "end": end}
        scored.append(span | fuse(score_q, score_w) | {"question": question})
    return scored


def summarize(scored: Iterable[Sequence[dict[str, Any]]], parts: Parts) -> dict[str, Any]:
    """Means over all spans. Without any span they are None: 0 would claim that spans were bad."""
    contexts = list(scored)
    spans = [span for own in contexts for span in own]
    means = {name: fmean(span[name] for span in spans) if spans else None for name in SCORES}
    return means | {"avg_spans": len(spans) / max(len(contexts), 1), "models": parts.names()}


def _trimmed(context: str, start: int, end: int) -> Answer:
    """White space belongs to no token, so the reader would give such an end no probability."""
    text = context[start:end]
    if not text.strip():
        return Answer(context, start, end)
    return Answer(context, end - len(text.lstrip()), start + len(text.rstrip()))
