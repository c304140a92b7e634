"""A data set's questions as its file gives them, and the rows that transforms work on."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

Row = dict[str, Any]
"""The Hub's flat layout: `context`, `question`, and `answers` with `text` and `answer_start`."""

Finding = dict[str, Any]


@dataclass(frozen=True)
class Label:
    """An answer and the place that the file claims for it. The two need not agree."""

    text: str
    start: int
    end: int

    @classmethod
    def at(cls, context: str, start: int, end: int) -> "Label":
        return cls(context[start:end], start, end)

    def found_in(self, context: str) -> str:
        """What stands at the claimed place."""
        return context[self.start : self.end] if 0 <= self.start <= self.end else ""

    def holds_in(self, context: str) -> bool:
        inside = 0 <= self.start < self.end <= len(context)
        return inside and bool(self.text.strip()) and self.found_in(context) == self.text


@dataclass(frozen=True)
class Example:
    """One question. `node` is its object in the file and `parent` the one with its context."""

    where: str
    own_id: str
    article: str
    context: str
    question: str
    labels: tuple[Label, ...]
    node: Row = field(repr=False)
    parent: Row = field(repr=False)

    @property
    def id(self) -> str:
        return self.own_id if self.own_id.strip() else self.where

    @property
    def is_sound(self) -> bool:
        return all(label.holds_in(self.context) for label in self.labels)

    def finding(self, **details: Any) -> Finding:
        return {"id": self.id, "where": self.where, **details}


def to_plain(row: Row) -> Row:
    """Fit for JSON: a Parquet file's other columns may hold dates or bytes."""
    return dict(json.loads(json.dumps(row, default=str)))


def flat_answers(labels: list[Label]) -> dict[str, list[Any]]:
    return {"text": [a.text for a in labels], "answer_start": [a.start for a in labels]}


def read_labels(answers: Any) -> list[Label]:
    """From lists `text` and `answer_start`, or from a list of objects with those keys."""
    if isinstance(answers, Mapping):
        texts, starts = answers["text"], answers["answer_start"]
        if len(checked(texts, list, "text")) != len(checked(starts, list, "answer_start")):
            raise TypeError("'text' and 'answer_start' differ in length")
        return list(map(_label, texts, starts))
    objects = (checked(answer, dict, "answer") for answer in checked(answers, list, "answers"))
    return [_label(answer["text"], answer["answer_start"]) for answer in objects]


def checked(value: Any, kind: type, name: str) -> Any:
    if not isinstance(value, kind) or isinstance(value, bool):
        found = "null" if value is None else type(value).__name__
        raise TypeError(f"'{name}' is {found}, not {kind.__name__}")
    return value


def _label(text: Any, start: Any) -> Label:
    length = len(checked(text, str, "text"))
    return Label(text, checked(start, int, "answer_start"), start + length)
