"""Wrong answers for a multiple-choice question: of the answer's kind, and refused by the reader."""

import random
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from hf_scope.formats.exports.passages import (
    DocumentKey,
    answer_span,
    document_key,
    in_reading_order,
    sentence_span,
)
from hf_scope.formats.exports.phrases import Phrase, phrase_at, phrases_of
from hf_scope.formats.exports.wrong_numbers import wrong_numbers
from hf_scope.questions.checks import answer_words, contains_answer, token_f1
from hf_scope.questions.protocols import QuestionReader, Reading
from hf_scope.text.cleaning import clean, one_line
from hf_scope.text.parsing import Words, parse
from hf_scope.text.passages import split_passages
from hf_scope.text.records import Chunk, Pair

_MORE_PASSAGES = 200  # From the corpus, so that a quiz of a few questions has enough to draw on.
_NEAREST = 300  # Phrases of the answer's kind, on each side of its passage.
_SHORTLIST = 3  # Candidates that the reader sees, for each distractor wanted.
_MAX_BELIEF = 0.05
_FILLERS = frozenset(
    ["of", "and", "or", "in", "on", "to", "for", "with", "by", "from", "at", "as", "s"]
)


@dataclass(frozen=True)
class _Entry:
    place: int
    document: DocumentKey
    phrase: Phrase


class Distractors:
    """Draws on the passages of `pairs`, and on some of the corpus's others."""

    def __init__(
        self, pairs: list[Pair], corpus: Iterable[Chunk] | None, reader: QuestionReader, seed: int
    ) -> None:
        self._reader, self._seed = reader, seed
        owners = {clean(p.context).text: document_key(p) for p in in_reading_order(pairs, None)}
        owners |= dict(islice(_other_passages(corpus or (), owners), _MORE_PASSAGES))
        self._words = dict(zip(owners, parse(list(owners)), strict=True))
        self._places = {text: place for place, text in enumerate(owners)}
        self._stock: dict[tuple[str, ...], list[_Entry]] = defaultdict(list)
        for place, (text, words) in enumerate(self._words.items()):
            for phrase in phrases_of(text, words):
                self._stock[phrase.kind].append(_Entry(place, owners[text], phrase))

    def find(self, pair: Pair, wanted: int) -> list[str]:
        """Up to `wanted`, the most plausible first."""
        (first, last), (start, end) = sentence_span(pair), answer_span(pair)
        answer, sentence = one_line(pair.context[start:end]), pair.context[first:last]
        rng = random.Random(f"{self._seed} {pair.id}")
        numbers = wrong_numbers(answer, pair.context[first:start], rng)
        if numbers:
            unstated = [n for n in numbers if not contains_answer(f"{sentence} {pair.question}", n)]
            return self._refused(pair, unstated)[:wanted]
        homes = dict(islice(self._phrases(pair, sentence, rng), wanted * _SHORTLIST))
        candidates = self._by_fit(pair, self._refused(pair, list(homes)))
        wrong = (text for text in candidates if not self._answers_at_home(pair, text, homes[text]))
        return list(islice(wrong, wanted))

    def _phrases(self, pair: Pair, sentence: str, rng: random.Random) -> Iterator[tuple[str, str]]:
        """Phrases like the answer, written as it is, each with the sentence that it is from."""
        text, lead, answer = self._answer_phrase(pair)
        place, stock = self._places[text], self._stock[answer.kind]
        middle = bisect_left(stock, place, key=lambda entry: entry.place)
        near = stock[max(middle - _NEAREST, 0) : middle + _NEAREST]
        near.sort(key=lambda entry: -_likeness(answer, pair, entry) - rng.random() / 2)
        taken = [answer]
        for phrase in (entry.phrase for entry in near):
            if _could_be_wrong(phrase, answer, f"{sentence} {pair.question}") and not any(
                _same_thing(phrase, other) for other in taken
            ):
                taken.append(phrase)
                written = lead + phrase.text
                if pair.answers["text"][0][0].isupper():
                    written = written[0].upper() + written[1:]
                yield written, phrase.sentence

    def _answer_phrase(self, pair: Pair) -> tuple[str, str, Phrase]:
        """The cleaned passage; a preposition that opens the answer; and the rest of the answer."""
        cleaned = clean(pair.context)
        words: Words = self._words[cleaned.text]
        start, end = np.searchsorted(cleaned.starts, answer_span(pair))
        first = opening = min(int(np.searchsorted(words["end"], start, "right")), len(words) - 1)
        stop = max(int(np.searchsorted(words["start"], end)), first + 1)
        while first < stop - 1 and words["pos"][first] == b"ADP":
            first += 1
        lead = cleaned.text[words["start"][opening] : words["start"][first]]
        return cleaned.text, lead, phrase_at(cleaned.text, words, first, stop)

    def _refused(self, pair: Pair, candidates: list[str]) -> list[str]:
        """Those that the reader does not give, even with the right answer's sentence taken away."""
        stated = [text for text in candidates if contains_answer(pair.context, text)]
        if not stated:  # The reader can give only what the passage holds.
            return candidates
        first, last = sentence_span(pair)
        contexts = [pair.context, f"{pair.context[:first]} {pair.context[last:]}"]
        readings = list(zip(contexts, self._read(pair, contexts), strict=True))
        given = {text for text in stated if any(_gives(text, *read) for read in readings)}
        return [text for text in candidates if text not in given]

    def _by_fit(self, pair: Pair, candidates: list[str]) -> list[str]:
        """A candidate is plausible if the reader would give it, had the sentence said so."""
        (first, last), (start, end) = sentence_span(pair), answer_span(pair)
        before, after = pair.context[first:start], pair.context[end:last]
        readings = self._read(pair, [before + text + after for text in candidates])
        fits = {
            text: _belief(reading, len(before), len(before) + len(text))
            for text, reading in zip(candidates, readings, strict=True)
        }
        return sorted(candidates, key=lambda text: -fits[text])

    def _answers_at_home(self, pair: Pair, text: str, sentence: str) -> bool:
        """Whether the candidate's own sentence makes it a second right answer."""
        return _gives(text, sentence, self._read(pair, [sentence])[0])

    def _read(self, pair: Pair, contexts: Sequence[str]) -> list[Reading]:
        return self._reader.read([pair.question] * len(contexts), contexts) if contexts else []


def _other_passages(
    corpus: Iterable[Chunk], known: dict[str, DocumentKey]
) -> Iterator[tuple[str, DocumentKey]]:
    sources = {source for source, _ in known.values()}
    for chunk in corpus:
        if chunk.source in sources:
            texts = (passage.text for passage in split_passages(chunk.text))
            yield from ((text, document_key(chunk)) for text in texts if text not in known)


def _likeness(answer: Phrase, pair: Pair, entry: _Entry) -> float:
    phrase = entry.phrase
    shorter, longer = sorted(len(p.text.split()) for p in (answer, phrase))
    return (
        2 * (entry.document == document_key(pair))
        + 2 * shorter / longer
        + (phrase.role[0] == answer.role[0]) / 2
        + (phrase.role == answer.role)
        + (phrase.head == answer.head)
        + (phrase.text[0].isupper() == answer.text[0].isupper())
    )


def _could_be_wrong(phrase: Phrase, answer: Phrase, asked: str) -> bool:
    """What shares a sentence with the answer is often its other name, its part or its partner."""
    shorter, longer = sorted(len(p.text.split()) for p in (answer, phrase))
    return (
        longer <= 2 * shorter + 1
        and not _content(phrase.text) <= _content(asked)
        and not contains_answer(phrase.sentence, answer.text)
    )


def _same_thing(first: Phrase, second: Phrase) -> bool:
    """ "Smeaton" is "John Smeaton", and "UN" the "United Nations"; "John Rudyerd" is neither."""
    ours, theirs = _content(first.text), _content(second.text)
    return (
        ours <= theirs
        or theirs <= ours
        or token_f1(first.text, second.text) > 0.6
        or (first.head == second.head and first.kind[1] == "PERSON")
        or _initials(first.text) in theirs
        or _initials(second.text) in ours
    )


def _content(text: str) -> set[str]:
    words = answer_words(text.replace("-", " ").replace("'", " ").replace("’", " "))
    return {word.removesuffix("s") for word in words if word not in _FILLERS}


def _initials(text: str) -> str:
    return "".join(word[0] for word in text.split() if word[0].isupper()).lower().removesuffix("s")


def _gives(candidate: str, context: str, reading: Reading) -> bool:
    if reading["answer"] is not None:
        given = context[slice(*reading["answer"])]
        if contains_answer(given, candidate) or token_f1(given, candidate) > 0.5:
            return True
    start = context.find(candidate)
    return start >= 0 and _belief(reading, start, start + len(candidate)) > _MAX_BELIEF


def _belief(reading: Reading, start: int, end: int) -> float:
    """That the answer starts and ends somewhere in that stretch."""
    return float(max(reading["start_probs"][start:end]) * max(reading["end_probs"][start:end]))
