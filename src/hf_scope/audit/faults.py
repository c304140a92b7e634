"""What is wrong with single questions, and what two splits share."""

from collections.abc import Callable, Hashable, Iterator, Sequence

from hf_scope.audit.examples import Example, Finding
from hf_scope.audit.sources import Source
from hf_scope.questions.checks import contains_answer
from hf_scope.questions.overlap import words

Key = Callable[[Example], Hashable]


def find_faults(source: Source) -> dict[str, list[Finding]]:
    """Every kind has its list, empty or not. Offsets have a file of their own."""
    examples = source.examples
    has_ids = any("id" in e.node or "qid" in e.node for e in examples)

    def where(test: Callable[[Example], object]) -> list[Finding]:
        return [example.finding(question=example.question) for example in examples if test(example)]

    repeated = _repeats(examples, lambda e: _question(e) and (_question(e), e.context))
    places = {finding["where"] for finding in repeated}
    return {
        "malformed_row": source.malformed,
        "empty_id": where(lambda e: has_ids and not e.own_id.strip()),
        "empty_question": where(lambda e: not _question(e)),
        "empty_context": where(lambda e: not e.context.strip()),
        "empty_answer": where(_has_empty_answer),
        "repeated_id": _repeats(examples, lambda e: e.own_id.strip()),
        "repeated_question": repeated,
        "reused_question": [f for f in _repeats(examples, _question) if f["where"] not in places],
        "answer_in_question": list(_giveaways(examples)),
    }


def find_leaks(source: Source, other: Source) -> dict[str, list[Finding]]:
    """Questions whose words, or whose context's words, the other data set has too."""
    leaks = {}
    for kind, key in (("leaked_question", _question), ("leaked_context", _context_key())):
        theirs = {key(example): example for example in reversed(other.examples)}
        leaks[kind] = [
            _twin(example, theirs[own])
            for example in source.examples
            if (own := key(example)) and own in theirs
        ]
    return leaks


def _question(example: Example) -> str:
    return " ".join(words(example.question))


def _context_key() -> Key:
    known: dict[str, str] = {}  # Many questions share a context.

    def key(example: Example) -> str:
        if example.context not in known:
            known[example.context] = " ".join(words(example.context))
        return known[example.context]

    return key


def _has_empty_answer(example: Example) -> bool:
    """No answer at all is how SQuAD 2.0 says "unanswerable", unless the row says otherwise."""
    promised = example.node.get("is_impossible") is False or "detected_answers" in example.node
    blank = any(not label.text.strip() for label in example.labels)
    return blank or (promised and not example.labels)


def _repeats(examples: Sequence[Example], key: Key) -> list[Finding]:
    first: dict[Hashable, Example] = {}
    return [
        _twin(example, first[own])
        for example in examples
        if (own := key(example)) and first.setdefault(own, example) is not example
    ]


def _twin(example: Example, other: Example) -> Finding:
    return example.finding(question=example.question, other_id=other.id, other_where=other.where)


def _giveaways(examples: Sequence[Example]) -> Iterator[Finding]:
    for example in examples:
        texts = dict.fromkeys(label.text for label in example.labels)
        if answer := next((t for t in texts if contains_answer(example.question, t)), None):
            yield example.finding(question=example.question, answer=answer)
