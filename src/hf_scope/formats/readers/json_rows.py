"""Rows from JSON Lines and JSON."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from hf_scope.formats.files import MAX_WHOLE_FILE, at_most, check_decoded, parse_json, split_lines
from hf_scope.formats.readers.rows import TEXT_FIELDS, Row, find_text_field

# `Dataset.to_json` and many others write JSON Lines under the name .json.
OBJECT_A_LINE = re.compile(r"\s*\{[^\r\n]*\}[ \t]*[\r\n]\s*\{")


def json_lines_rows(blocks: Iterable[str], source: str) -> Iterator[Row | ValueError]:
    for number, line in enumerate(split_lines(blocks, source), start=1):
        if line := line.lstrip("\ufeff").strip():  # Joined files each bring their mark.
            where = f"{source}, line {number}"
            try:
                yield Row(number, where, parse_json(check_decoded(line, where), where))
            except ValueError as error:
                yield error


def json_rows(blocks: Iterable[str], source: str, text_field: str | None) -> Iterator[Row]:
    text = check_decoded("".join(at_most(blocks, MAX_WHOLE_FILE, source)), source)
    if not text.strip():
        return
    for number, row in enumerate(_rows_in(parse_json(text, source), text_field), start=1):
        fields = {text_field or TEXT_FIELDS[0]: row} if isinstance(row, str) else row
        yield Row(number, f"{source}, row {number}", fields)


def _rows_in(data: Any, text_field: str | None) -> list[Any]:
    """A list, a single row, an object around one list of rows, or SQuAD's articles."""
    if isinstance(data, list):
        return data
    if not isinstance(data, dict):
        return [data]
    field = find_text_field(data, text_field)
    if field and not isinstance(data[field], list):
        return [data]
    lists = [value for value in data.values() if _holds_objects(value)]
    if len(lists) != 1:
        return [data]
    if not all(map(_is_article, lists[0])):
        return lists[0]
    return [
        {"title": article.get("title"), "context": paragraph.get("context")}
        for article in lists[0]
        for paragraph in article["paragraphs"]
    ]


def _holds_objects(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], dict)


def _is_article(row: Any) -> bool:
    paragraphs = row.get("paragraphs") if isinstance(row, dict) else None
    return isinstance(paragraphs, list) and all(
        isinstance(paragraph, dict) and "qas" in paragraph for paragraph in paragraphs
    )
