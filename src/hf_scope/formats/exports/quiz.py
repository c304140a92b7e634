"""A quiz's items, whatever file they end up in."""

import random
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from hf_scope.formats.exports.passages import answer_span, folded, sentence_span
from hf_scope.text.cleaning import one_line
from hf_scope.text.records import Pair

GAP = "_____"
_POINTS_BACK = re.compile(
    r"\b(he|she|it|they|him|them|his|her|its|their|this|these|those|here|that \w+|former|latter"
    r"|passage|text|paragraph|article|author|speaker|above|mentioned|we|our)\b",
    re.I,
)
_MIN_CLUE_WORDS = 3


@dataclass(frozen=True, kw_only=True)
class Item:
    """A question, or a cloze: `text`, the gap, then `after`. Each is on one line.

    `lead` is shown above it, and `evidence` once it is answered. Without `choices`, the answer
    is typed or recalled.
    """

    pair: Pair
    lead: str
    text: str
    after: str | None = None
    answer: str
    evidence: str
    choices: tuple[str, ...] = ()

    @property
    def prompt(self) -> str:
        return self.text if self.after is None else f"{self.text}{GAP}{self.after}"

    @property
    def kind(self) -> str:
        return "choice" if self.after is None else "cloze-choice" if self.choices else "cloze"

    def with_choices(self, distractors: Sequence[str], seed: int) -> "Item":
        choices = [self.answer, *distractors]
        random.Random(f"{seed} {self.pair.id}").shuffle(choices)
        return replace(self, choices=tuple(choices))


def question_items(pairs: list[Pair], with_passage: bool, left_out: Counter[str]) -> list[Item]:
    """A title settles what "the tower" is, but only the passage settles who "he" is."""
    items = []
    for pair in pairs:
        item = _item(pair, one_line(pair.question))
        if with_passage:
            items.append(replace(item, lead=one_line(pair.context)))
        elif "needs_context" in pair.flags and (not item.lead or _POINTS_BACK.search(item.text)):
            left_out["needs_context"] += 1
        else:
            items.append(item)
    return _distinct(items, left_out)


def cloze_items(pairs: list[Pair], left_out: Counter[str]) -> list[Item]:
    items = []
    for pair in pairs:
        item = _cloze(pair, before=0)
        if _POINTS_BACK.match(item.text):
            longer = _cloze(pair, before=1)
            item = item if _mentions(longer.prompt, item.answer) else longer
        if _mentions(item.prompt, item.answer):
            left_out["gives_answer_away"] += 1
        elif len(item.prompt.replace(GAP, " ").split()) < _MIN_CLUE_WORDS:
            left_out["no_clue"] += 1
        else:
            items.append(item)
    return _distinct(items, left_out)


def _item(pair: Pair, text: str, after: str | None = None) -> Item:
    answer, title = one_line(pair.answers["text"][0]), one_line(pair.title or "")
    return Item(
        pair=pair,
        lead="" if _mentions(title, answer) else title,
        text=text,
        after=after,
        answer=answer,
        evidence=one_line(pair.context[slice(*sentence_span(pair))]),
    )


def _cloze(pair: Pair, before: int) -> Item:
    (first, last), (start, end) = sentence_span(pair, before), answer_span(pair)
    # The dots keep the spaces that lie next to the gap.
    text = one_line(pair.context[first:start] + ".")[:-1]
    return _item(pair, text, one_line("." + pair.context[end:last])[1:])


def _mentions(text: str, answer: str) -> bool:
    bare = re.sub(r"^(the|an?) ", "", folded(answer))
    return bool(re.search(rf"(?<!\w){re.escape(bare)}(?!\w)", folded(text)))


def _distinct(items: list[Item], left_out: Counter[str]) -> list[Item]:
    """Each prompt once. One with two answers could not be marked fairly."""
    same: dict[tuple[str, str], list[Item]] = {}
    for item in items:
        same.setdefault((folded(item.lead), folded(item.prompt)), []).append(item)
    kept = []
    for copies in same.values():
        if len({folded(item.answer) for item in copies}) > 1:
            left_out["ambiguous"] += len(copies)
        else:
            left_out["repeated_question"] += len(copies) - 1
            kept.append(copies[0])
    return kept
