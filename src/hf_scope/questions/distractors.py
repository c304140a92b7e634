"""Wrong answers for a multiple-choice question: of the answer's kind, and refused by the reader."""

import random
import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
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
_SHORTLIST = 4  # Candidates that the reader sees, for each distractor wanted.
_MAX_BELIEF = 0.05
_MIN_FIT = 0.1  # Of the right answer's.
_ASKS_PLACE = re.compile(
    r"\bwhere\b|\b(what|which) (city|country|town|state|region|island)\b", re.I
)
_FILLERS = str.split("of and or in on to for with by from at as s")


@dataclass(frozen=True)
class _Entry:
    place: int
    document: DocumentKey
    phrase: Phrase


@dataclass(frozen=True)
class _Offer:
    text: str
    sentence: str
    likeness: float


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
        entries = [
            _Entry(place, owners[text], phrase)
            for place, (text, words) in enumerate(self._words.items())
            for phrase in phrases_of(text, words)
        ]
        # The parser's entity types are noisy, so a name has the one that it is given most often.
        votes = Counter((e.phrase.text, e.phrase.kind) for e in entries if e.phrase.is_name)
        self._usual = dict(reversed([vote for vote, _ in votes.most_common()]))
        common = {e.phrase.text for e in entries if not e.phrase.is_name}
        for entry in entries:
            phrase = entry.phrase
            doubtful = self._usual.get(phrase.text) != phrase.kind or phrase.text.lower() in common
            if not (phrase.is_name and doubtful):
                self._stock[phrase.kind].append(entry)

    def find(self, pair: Pair, wanted: int) -> list[str]:
        """Up to `wanted`, the most plausible first."""
        (first, last), (start, end) = sentence_span(pair), answer_span(pair)
        answer, sentence = one_line(pair.context[start:end]), pair.context[first:last]
        rng = random.Random(f"{self._seed} {pair.id}")
        numbers = wrong_numbers(answer, pair.context[first:start], rng)
        if numbers:
            unstated = [n for n in numbers if not contains_answer(f"{sentence} {pair.question}", n)]
            return self._refused(pair, unstated)[:wanted]
        offers = {o.text: o for o in islice(self._offers(pair, sentence, rng), wanted * _SHORTLIST)}
        fits = self._fits(pair, self._refused(pair, list(offers)))
        best = sorted(fits, key=lambda text: -offers[text].likeness - 3 * fits[text])
        wrong = (text for text in best if not self._answers_at_home(pair, offers[text]))
        return list(islice(wrong, wanted))

    def _offers(self, pair: Pair, sentence: str, rng: random.Random) -> Iterator[_Offer]:
        """Phrases of the answer's kind, the most like it first, written as it is."""
        text, lead, answer = self._answer_phrase(pair)
        place, stock = self._places[text], self._stock[answer.kind]
        middle = bisect_left(stock, place, key=lambda entry: entry.place)
        near = stock[max(middle - _NEAREST, 0) : middle + _NEAREST]
        rated = [(_likeness(answer, pair, e) + rng.random() / 2, e.phrase) for e in near]
        taken = [answer]
        for likeness, phrase in sorted(rated, key=lambda item: -item[0]):
            if _could_be_wrong(phrase, answer, f"{sentence} {pair.question}") and not any(
                _same_thing(phrase, other) for other in taken
            ):
                taken.append(phrase)
                written = lead + phrase.text
                if pair.answers["text"][0][0].isupper() and (lead or answer.text[0].islower()):
                    written = written[0].upper() + written[1:]
                yield _Offer(written, phrase.sentence, likeness)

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
        answer = phrase_at(cleaned.text, words, first, stop)
        if answer.is_name:
            usual = self._usual.get(answer.text, answer.kind)
            answer = replace(answer, kind=("name", _asked_for(pair, answer) or usual[1], usual[2]))
        return cleaned.text, lead, answer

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

    def _fits(self, pair: Pair, candidates: list[str]) -> dict[str, float]:
        """The plausible ones: the reader would give them, had the sentence said so. Up to 1."""
        if not candidates:
            return {}
        texts = [pair.answers["text"][0], *candidates]
        (first, last), (start, end) = sentence_span(pair), answer_span(pair)
        before, after = pair.context[first:start], pair.context[end:last]
        readings = self._read(pair, [before + text + after for text in texts])
        own, *beliefs = (
            _belief(reading, len(before), len(before) + len(text))
            for text, reading in zip(texts, readings, strict=True)
        )
        return {
            text: belief / max(own, *beliefs, 1e-6)
            for text, belief in zip(candidates, beliefs, strict=True)
            if belief >= _MIN_FIT * own
        }

    def _answers_at_home(self, pair: Pair, offer: _Offer) -> bool:
        """Whether the candidate's own sentence makes it a second right answer."""
        return _gives(offer.text, offer.sentence, self._read(pair, [offer.sentence])[0])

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


def _asked_for(pair: Pair, answer: Phrase) -> str | None:
    """The question knows better than the parser, except that "who" may also be a company."""
    if pair.question_type == "LOC" or _ASKS_PLACE.search(pair.question):
        return None if answer.entity == "FAC" else "place"
    asks_who = pair.question_type == "HUM" or re.search(r"\bwho(m|se)?\b", pair.question, re.I)
    is_word = answer.text.istitle() and " " not in answer.text
    return "person" if asks_who and not answer.entity and is_word else None


def _likeness(answer: Phrase, pair: Pair, entry: _Entry) -> float:
    phrase = entry.phrase
    shorter, longer = sorted(len(p.text.split()) for p in (answer, phrase))
    return (
        3 * (entry.document == document_key(pair))
        + 2 * shorter / longer
        + (phrase.role[0] == answer.role[0]) / 2
        + (phrase.role == answer.role)
        + (phrase.head == answer.head)
        + (phrase.entity == answer.entity)
        + (phrase.text.isupper() == answer.text.isupper()) / 2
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
    """As are Smeaton and John Smeaton, UN and United Nations, farm work and farm labour."""
    ours, theirs = _content(first.text), _content(second.text)
    return (
        ours <= theirs
        or theirs <= ours
        or token_f1(first.text, second.text) > 0.6
        or (first.head == second.head and first.kind[1] == "person")
        or (not first.is_name and bool((ours & theirs) - _content(first.head)))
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
