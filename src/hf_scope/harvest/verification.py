"""Decide whether a question and its span make a pair."""

from dataclasses import dataclass, replace

from hf_scope.questions.checks import contains_answer, token_f1
from hf_scope.questions.protocols import Answer, Reading
from hf_scope.questions.scores import questionability
from hf_scope.text.sentences import sentence_at, split_sentences

MIN_AGREEMENT = 0.6  # "1910" may become "in 1910", but not "the mill built in 1910".
_MAX_QUESTION_CHARS = 300

DROP_REASONS = (
    "no_question",
    "contains_answer",
    "low_confidence",
    "no_answer",
    "other_answer",
    "low_score",
    "repeated_question",
    "repeated_answer",
    "over_limit",
)


@dataclass(frozen=True)
class Trial:
    """A question for an extracted span. `answer` takes the reader's boundaries once it passes."""

    span: Answer
    answer: Answer
    extractor_score: float
    question: str
    confidence: float | None = None
    score_q: float | None = None
    agreement: float | None = None
    dropped: str | None = None


def screen(trial: Trial, min_confidence: float = 0.0) -> Trial:
    """What can be told without the reader."""
    question = trial.question
    if not question.endswith(("?", "？")) or len(question) > _MAX_QUESTION_CHARS:
        return replace(trial, dropped="no_question")
    if contains_answer(question, trial.answer.text):
        return replace(trial, dropped="contains_answer")
    if trial.confidence is not None and trial.confidence < min_confidence:
        return replace(trial, dropped="low_confidence")
    return trial


def verify(trial: Trial, reading: Reading, min_score: float) -> Trial:
    """It passes when the reader returns nearly that answer, at that place."""
    span = trial.span
    trial = replace(trial, score_q=questionability(reading, span.start, span.end))
    if reading["answer"] is None:
        return replace(trial, agreement=0.0, dropped="no_answer")
    read = replace(span, start=int(reading["answer"][0]), end=int(reading["answer"][1]))
    agreement = token_f1(read.text, span.text)
    if agreement < MIN_AGREEMENT or not _same_place(span, read):
        return replace(trial, agreement=agreement, dropped="other_answer")
    answer = _settle_boundaries(span, read, agreement)
    score_q = questionability(reading, answer.start, answer.end)
    trial = screen(replace(trial, answer=answer, score_q=score_q, agreement=agreement))
    return replace(trial, dropped="low_score") if score_q < min_score else trial


def _settle_boundaries(span: Answer, read: Answer, agreement: float) -> Answer:
    """The reader's, unless they differ only by punctuation or leave a bracket or quote open."""
    text = read.text
    unbalanced = (
        any(text.count(a) != text.count(b) for a, b in zip("(“", ")”", strict=True))
        or text.count('"') % 2 == 1
    )
    stray = agreement == 1 and not (text[0].isalnum() and text[-1].isalnum())
    overlaps = read.start < span.end and span.start < read.end
    return span if overlaps and (unbalanced or stray) else read


def _same_place(span: Answer, read: Answer) -> bool:
    """The two overlap, or would if one sentence were laid over a word-for-word copy of it."""
    if read.start < span.end and span.start < read.end:
        return True
    sentences = split_sentences(span.context)
    ours, theirs = (sentences[sentence_at(sentences, answer.start)] for answer in (span, read))
    shift = theirs[0] - ours[0]
    is_copy = span.context[slice(*ours)] == span.context[slice(*theirs)]
    return is_copy and read.start < span.end + shift and span.start + shift < read.end
