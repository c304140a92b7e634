"""Unanswerable questions, as in SQuAD 2.0: asked of a passage that lies near their own."""

import hashlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice, zip_longest

from hf_scope.formats.exports.passages import by_passage, document_key
from hf_scope.questions.checks import answer_words, contains_answer
from hf_scope.questions.protocols import QuestionReader, Reading
from hf_scope.text.records import Pair

_REACH = 2  # Passages on each side.
_BATCH_SIZE = 16
_MAX_BELIEF = 0.02

_Move = tuple[Pair, Pair]


def unanswerable_pairs(
    pairs: list[Pair], wanted: int, reader: QuestionReader, refused: Counter[str]
) -> Iterator[Pair]:
    """Up to `wanted` pairs without answers, spread over the passages. Each question serves once.

    `pairs` are in reading order. `refused` counts the questions that were tried in vain.
    """
    passages = by_passage(pairs)
    offers = [_offers(passages, index) for index in range(len(passages))]
    # The passages in an order that does not favour the first ones, then each one's next best.
    offers.sort(key=lambda moves: _moved(*moves[0]).id if moves else "")
    used: set[str] = set()
    moves = _screened(filter(None, chain.from_iterable(zip_longest(*offers))), used, refused)
    while wanted and (batch := list(islice(moves, min(wanted, _BATCH_SIZE)))):
        readings = reader.read([a.question for a, _ in batch], [b.context for _, b in batch])
        for (asked, host), reading in zip(batch, readings, strict=True):
            if _finds_nothing(reading):
                wanted -= 1
                yield _moved(asked, host)
            else:
                refused["reader_answers"] += 1
                used.remove(asked.question)


def _finds_nothing(reading: Reading) -> bool:
    """A narrow win for "no answer" often hides an answer in other words."""
    belief = max(reading["start_probs"]) * max(reading["end_probs"])
    return reading["answer"] is None and bool(belief < _MAX_BELIEF)


def _offers(passages: list[list[Pair]], index: int) -> list[_Move]:
    """The neighbours' questions, hardest first: of the same document, and sharing most words."""
    host = passages[index][0]
    words = set(answer_words(host.context))

    def closeness(pair: Pair) -> tuple[bool, bool, float]:
        asked = set(answer_words(pair.question))
        shared = len(asked & words) / max(len(asked), 1)
        return document_key(pair) == document_key(host), pair.source == host.source, shared

    near = passages[max(index - _REACH, 0) : index] + passages[index + 1 : index + 1 + _REACH]
    own = {pair.question for pair in passages[index]}
    questions = [pair for pair in chain.from_iterable(near) if pair.question not in own]
    return [(pair, host) for pair in sorted(questions, key=closeness, reverse=True)]


def _screened(moves: Iterator[_Move], used: set[str], refused: Counter[str]) -> Iterator[_Move]:
    for asked, host in moves:
        if asked.question in used:
            continue
        if any(contains_answer(host.context, answer) for answer in asked.answers["text"]):
            refused["answer_in_passage"] += 1
        else:
            used.add(asked.question)
            yield asked, host


def _moved(asked: Pair, host: Pair) -> Pair:
    return replace(
        host,
        id=hashlib.sha256(ascii((asked.id, host.id)).encode()).hexdigest()[:16],
        question=asked.question,
        question_type=asked.question_type,
        answers={"text": [], "answer_start": []},
        scores=dict.fromkeys(host.scores),
        flags=["unanswerable", *(flag for flag in asked.flags if flag == "needs_context")],
    )
