"""The paper's changes to a question's context (sections 2.2 and 2.3), on flat rows.

Answers may overlap, so the context is cut at every answer's ends and each piece inside an answer
is rewritten alone. No word then crosses an answer's boundary.
"""

import json
import re
import string
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import accumulate, pairwise
from random import Random
from typing import Any

from hf_scope.audit.examples import Label, Row, flat_answers, read_labels
from hf_scope.formats.qa_datasets import expecting
from hf_scope.text.sentences import sentence_at, split_sentences


@dataclass(frozen=True)
class _Piece:
    """Whether an answer `opens` with it, and whether one `closes` with it."""

    text: str
    opens: bool
    closes: bool


def _shuffle_words(piece: _Piece, chance: Random) -> str:
    parts = re.split(r"(\s+)", piece.text)
    # An end at which no answer opens or closes is the rest of a neighbour's word, or is empty.
    movable = slice(0 if piece.opens else 2, None if piece.closes else -1, 2)
    words = parts[movable]
    shuffled = chance.sample(words, len(words))
    parts[movable] = shuffled if shuffled != words else words[1:] + words[:1]
    return "".join(parts)


def _random_tokens(piece: _Piece, chance: Random) -> str:
    """A letter for each character, spaces too, as in the paper's examples."""
    text = piece.text
    letters = [at for at, character in enumerate(text) if character.isalnum()]
    if not letters and not (piece.opens and piece.closes):
        return text
    start = 0 if piece.opens else letters[0]
    end = len(text) if piece.closes else letters[-1] + 1
    return (
        text[:start] + "".join(chance.choices(string.ascii_lowercase, k=end - start)) + text[end:]
    )


def _remove_inner_words(piece: _Piece, chance: Random) -> str:
    parts = re.split(r"\s+", piece.text)
    return f"{parts[0]} {parts[-1]}" if len(parts) > 2 else piece.text


_REWRITES = {
    "shuffle_words": _shuffle_words,
    "random_tokens": _random_tokens,
    "remove_inner_words": _remove_inner_words,
}
CORRUPTIONS = tuple(_REWRITES)
TRANSFORMS = ("single_sentence", *CORRUPTIONS)


def qa_transform(name: str, seed: int = 0) -> Callable[[Mapping[str, Any]], Row]:
    """A function for `Dataset.map`, batched or not, over rows in the Hub's SQuAD layout.

    Args:
        name: "single_sentence", "shuffle_words", "random_tokens" or "remove_inner_words".
        seed: With the row's own text it decides what is drawn, so the order of rows does not.
    """
    if name not in TRANSFORMS:
        raise ValueError(f"no transform {name!r}; there are {', '.join(TRANSFORMS)}")
    return partial(_transform, name=name, seed=seed)


def _transform(given: Mapping[str, Any], name: str, seed: int) -> Row:
    row = dict(given)
    if isinstance(row.get("context"), list):
        batch = (dict(zip(row, values, strict=True)) for values in zip(*row.values(), strict=True))
        rows = [_transform(one, name, seed) for one in batch]
        return {column: [one[column] for one in rows] for column in row}
    if not (labels := _sound_labels(row)):
        return row
    if name == "single_sentence":
        return excerpt(row, *_sentences_around(row["context"], labels[0]))
    rewrite = partial(_REWRITES[name], chance=row_chance(row, seed))
    return row | _rewritten(row["context"], labels, rewrite)


def row_chance(row: Row, seed: int) -> Random:
    return Random(json.dumps([seed, row.get("question"), row["context"]]))


def excerpt(row: Row, start: int, end: int) -> Row:
    """The row with a part of its context, and the answers that lie within it."""
    labels = [
        Label(label.text, label.start - start, label.end - start)
        for label in read_labels(row["answers"])
        if start <= label.start and label.end <= end
    ]
    cut: Row = {**row, "context": row["context"][start:end], "answers": flat_answers(labels)}
    if isinstance(row.get("context_start"), int):
        cut["context_start"] += start
    return cut


def _sound_labels(row: Row) -> list[Label]:
    where = f"id {row['id']}" if "id" in row else "a row"
    with expecting("a 'context' and its 'answers'", where):
        context, labels = row["context"], read_labels(row["answers"])
        for label in labels:
            if not label.holds_in(context):
                raise ValueError(
                    f"{where}: the answer {label.text!r} is empty or not at {label.start}; "
                    "`hf-scope audit --repair` may mend it"
                )
    return labels


def _sentences_around(context: str, label: Label) -> tuple[int, int]:
    """More than one sentence where the answer runs over a sentence's end."""
    sentences = split_sentences(context) or ((0, len(context)),)
    first, last = (sentences[sentence_at(sentences, at)] for at in (label.start, label.end - 1))
    return min(first[0], label.start), max(last[1], label.end)


def _rewritten(context: str, labels: list[Label], rewrite: Callable[[_Piece], str]) -> Row:
    # Some answers include white space at their ends, which stays.
    cores = [(a.end - len(a.text.lstrip()), a.start + len(a.text.rstrip())) for a in labels]
    opening, closing = map(set, zip(*cores, strict=True))
    ends = {at for label in labels for at in (label.start, label.end)}
    cuts = sorted({0, len(context)} | ends | opening | closing)
    pieces = [
        rewrite(_Piece(context[start:end], start in opening, end in closing))
        if any(first <= start and end <= stop for first, stop in cores)
        else context[start:end]
        for start, end in pairwise(cuts)
    ]
    moved = dict(zip(cuts, accumulate(map(len, pieces), initial=0), strict=True))
    text = "".join(pieces)
    answers = flat_answers([Label.at(text, moved[a.start], moved[a.end]) for a in labels])
    return {"context": text, "answers": answers}
