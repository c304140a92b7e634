"""The questions that a study trains and tests on."""

import logging
import re
from collections.abc import Sequence

from hf_scope.audit.examples import Row, read_labels
from hf_scope.audit.offsets import sound_row
from hf_scope.audit.sources import DatasetLike, read_source
from hf_scope.audit.transforms import excerpt, row_chance

logger = logging.getLogger(__name__)

_HELD_OUT = 5  # Every fifth article.


def study_rows(dataset: DatasetLike) -> list[Row]:
    """The answerable questions, with their `article`. Says what it left out or repaired."""
    source = read_source(dataset)
    rows, faulty = [], 0
    for example in source.examples:
        row = sound_row(example)
        if row and example.labels and example.question.strip():
            rows.append(row | {"article": example.article or example.context})
            faulty += not example.is_sound
    left_out = len(source.examples) + len(source.malformed) - len(rows)
    if not rows:
        raise ValueError(f"{source.name}: holds no question with an answer at its offset")
    if left_out or faulty:
        logger.warning(
            "%s: %d unanswerable or faulty rows left out, %d with a bad offset repaired or "
            "dropped; `hf-scope audit` lists the faults",
            *(source.name, left_out, faulty),
        )
    return rows


def split_by_article(rows: Sequence[Row]) -> tuple[list[Row], list[Row]]:
    articles = sorted({row["article"] for row in rows})
    if len(articles) < 2:
        raise ValueError("one article cannot be split into training and test data: give --dev")
    held_out = set(articles[::_HELD_OUT])
    return (
        [row for row in rows if row["article"] not in held_out],
        [row for row in rows if row["article"] in held_out],
    )


def cropped(rows: Sequence[Row], words: int | None) -> list[Row]:
    return [_crop(row, words) if words else row for row in rows]


def _crop(row: Row, size: int) -> Row:
    """`size` words that hold the first answer, placed at random so that its place says little."""
    label = read_labels(row["answers"])[0]
    words = [match.span() for match in re.finditer(r"\S+", row["context"])]
    own = [n for n, (start, end) in enumerate(words) if start < label.end and end > label.start]
    size = min(max(size, len(own)), len(words))
    first = row_chance(row, 0).randint(max(own[-1] + 1 - size, 0), min(own[0], len(words) - size))
    start, end = words[first][0], words[first + size - 1][1]
    return excerpt(row, min(start, label.start), max(end, label.end))
