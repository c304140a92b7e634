"""Why an answer is not at its offset, and where it belongs when that is certain."""

import re
from dataclasses import dataclass

from hf_scope.audit.examples import Example, Finding, Label, Row, flat_answers
from hf_scope.questions.checks import answer_words

_WORD_EDGE = r"(?:(?<![^\W\u2e80-\U0010ffff])|(?![^\W\u2e80-\U0010ffff]))"  # CJK has no spaces.


@dataclass(frozen=True)
class Diagnosis:
    cause: str
    repair: Label | None = None


def diagnose(label: Label, context: str) -> Diagnosis:
    """For an answer that is not at its offset."""
    found = label.found_in(context)
    if found.casefold() == label.text.casefold():
        return Diagnosis("letter_case", Label(found, label.start, label.start + len(found)))
    # A look-ahead finds occurrences that overlap each other, too.
    pattern = rf"(?={_WORD_EDGE}({re.escape(label.text)}){_WORD_EDGE})"
    places = [Label.at(context, *match.span(1)) for match in re.finditer(pattern, context)]
    near = [place for place in places if place.start < label.end and label.start < place.end]
    if len(near) == 1:
        return Diagnosis("shifted", near[0])
    if (same := _letters(found)) and same == _letters(label.text):
        return Diagnosis("punctuation")  # The place is about right, but where it ends is open.
    if len(places) == 1:
        return Diagnosis("elsewhere", places[0])
    return Diagnosis("ambiguous" if places else "absent")


def _letters(text: str) -> str:
    return "".join(answer_words(text))


def mended(label: Label, context: str) -> Label | None:
    """The answer if it is right, else its repair if that is certain."""
    if label.holds_in(context):
        return label
    return diagnose(label, context).repair if label.text.strip() else None


def offset_errors(example: Example) -> list[Finding]:
    errors = []
    for label in example.labels:
        if label.text.strip() and not label.holds_in(example.context):
            diagnosis = diagnose(label, example.context)
            repair = diagnosis.repair
            errors.append(
                example.finding(
                    answer=label.text,
                    answer_start=label.start,
                    found=label.found_in(example.context),
                    cause=diagnosis.cause,
                    repair=repair and {"text": repair.text, "answer_start": repair.start},
                )
            )
    return errors


def sound_row(example: Example) -> Row | None:
    """A flat row with the answers that are right or repaired. None if that loses them all."""
    labels = [own for label in example.labels if (own := mended(label, example.context))]
    if example.labels and not labels:
        return None
    given = example.node if example.node is example.parent else {}
    row = {"id": example.id, "title": example.article} if not given else dict(given)
    texts = {"context": example.context, "question": example.question}
    return row | texts | {"answers": flat_answers(labels)}
