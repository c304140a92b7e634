"""The names and phrases of a passage, each with its kind: the stock of a quiz's wrong answers."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from hf_scope.text.cleaning import PARAGRAPH_BREAK
from hf_scope.text.parsing import Words

_MAX_WORDS = 14
_NAME_KINDS = {
    "PERSON": "person",
    "GPE": "place",
    "LOC": "place",
    "NORP": "people",
    "LANGUAGE": "people",
}
_NOUNS = (b"NOUN", b"PROPN")
_POINTERS = str.split(
    "he she it they we you i this that these those which who whose such other another same each "
    "both either any all some no many most more several his her its their our your my"
)


@dataclass(frozen=True)
class Phrase:
    """Phrases of one `kind` could fill the same gap. `role` is how one hangs on its sentence."""

    text: str
    kind: tuple[str, ...]
    role: tuple[str, ...]
    head: str
    sentence: str
    entity: str

    @property
    def is_name(self) -> bool:
        return self.kind[0] == "name"


def phrases_of(text: str, words: Words) -> Iterator[Phrase]:
    """Entities, noun chunks and short sub-trees that mean something away from their sentence."""
    for first, stop in dict.fromkeys([*_groups(words), *_subtrees(words)]):
        own = words[first:stop]
        written = text[own["start"][0] : own["end"][-1]]
        if (
            stop - first <= _MAX_WORDS
            and written.split()[0].lower() not in _POINTERS
            and own["pos"][0] not in (b"PUNCT", b"CCONJ", b"SCONJ", b"ADP", b"AUX", b"PRON")
            and own["pos"][-1] not in (b"PUNCT", b"CCONJ", b"PART", b"ADP", b"DET")
            and not any(mark in written for mark in f'()[]"“”;:{PARAGRAPH_BREAK}')
        ):
            phrase = phrase_at(text, words, first, stop)
            if not phrase.is_name or _is_whole_names(words, first, stop):
                yield phrase


def phrase_at(text: str, words: Words, first: int, stop: int) -> Phrase:
    own = words[first:stop]
    outside = (own["head"] < first) | (own["head"] >= stop) | (own["dependency"] == b"ROOT")
    content = np.flatnonzero(outside & (own["pos"] != b"PUNCT"))
    root = own[content[-1] if len(content) else 0]
    governor = words[root["head"]]
    sentence = words[words["sentence"] == root["sentence"]]
    written = text[own["start"][0] : own["end"][-1]]
    is_name = root["pos"] == b"PROPN" or (
        root["entity_type"] in (b"NORP", b"LANGUAGE") and len(own) == 1
    )
    if own["start"][0] == sentence["start"][0] and not _always_capital(written, own):
        written = written[0].lower() + written[1:]
    return Phrase(
        text=written,
        kind=_kind(own, root, is_name),
        role=(root["dependency"].decode(), text[governor["start"] : governor["end"]].lower()),
        head=text[root["start"] : root["end"]].lower(),
        sentence=text[sentence["start"][0] : sentence["end"][-1]],
        entity=root["entity_type"].decode(),
    )


def _is_whole_names(words: Words, first: int, stop: int) -> bool:
    """One entity, or a list of them, with nothing cut off or added but an article."""
    own = words[first:stop]
    others = own[own["entity"] == 0]
    named = np.isin(words["entity"], own["entity"][own["entity"] > 0])
    return bool(
        np.isin(others["pos"], (b"DET", b"CCONJ", b"PUNCT")).all()
        and named.sum() == len(own) - len(others)
        and own["end"][-1] - own["start"][0] > 2
    )


def _always_capital(written: str, own: Words) -> bool:
    named = own["pos"][0] == b"PROPN" or own["entity_type"][0] in (b"NORP", b"LANGUAGE")
    return bool(named or any(c.isupper() for c in written.split()[0][1:]))


def _kind(own: Words, root: np.void, is_name: bool) -> tuple[str, ...]:
    number = "list" if (own["dependency"][1:] == b"conj").any() else "one"
    entity = root["entity_type"].decode()
    if is_name:
        return "name", _NAME_KINDS.get(entity, "thing"), number
    if root["pos"] in _NOUNS:
        counted = own["pos"][0] == b"NUM"
        article = "counted" if counted else "article" if own["pos"][0] == b"DET" else "bare"
        measure = entity if entity in ("DATE", "TIME", "QUANTITY", "MONEY", "PERCENT") else ""
        return "noun", root["tag"].decode(), article, measure, number
    opening = own["tag"][0].decode() if root["pos"] == b"VERB" else ""
    return root["pos"].decode(), root["tag"].decode(), opening, number


def _groups(words: Words) -> Iterator[tuple[int, int]]:
    for field in ("entity", "chunk"):
        for number in range(1, words[field].max(initial=0) + 1):
            places = np.flatnonzero(words[field] == number)
            if len(places):
                yield int(places[0]), int(places[-1]) + 1


def _subtrees(words: Words) -> Iterator[tuple[int, int]]:
    heads = words["head"].tolist()
    firsts, lasts = list(range(len(heads))), list(range(len(heads)))
    for place in range(len(heads)):
        above = place
        while heads[above] != above:
            above = heads[above]
            firsts[above], lasts[above] = min(firsts[above], place), max(lasts[above], place)
    inner = np.isin(words["dependency"], (b"compound", b"nmod", b"poss", b"ROOT", b"relcl"))
    wanted = np.isin(words["pos"], (*_NOUNS, b"VERB", b"ADJ")) & ~inner
    for place in np.flatnonzero(wanted).tolist():
        yield firsts[place], lasts[place] + 1
