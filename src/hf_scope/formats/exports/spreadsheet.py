"""A quiz as CSV, for spreadsheets and for the quiz tools that import them."""

import csv
import io
import re
from collections.abc import Iterator
from string import ascii_uppercase
from typing import Any

from hf_scope.formats.exports import FORMAT_VERSION
from hf_scope.formats.exports.output import to_json
from hf_scope.formats.exports.passages import origin
from hf_scope.formats.exports.quiz import Item

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r\n]")


def csv_text(items: list[Item]) -> Iterator[str]:
    rows = [_row(item) for item in items]
    text = io.StringIO()
    # Quoting all keeps a cell whole where a spreadsheet also cuts at semicolons.
    table = csv.DictWriter(text, list(rows[0]), quoting=csv.QUOTE_ALL)
    table.writeheader()
    table.writerows({name: _inert(cell) for name, cell in row.items()} for row in rows)
    yield "\ufeff"  # Without it Excel reads the file in the system's code page.
    yield text.getvalue()


def _row(item: Item) -> dict[str, Any]:
    choices = dict(zip(ascii_uppercase, item.choices, strict=False))
    correct = {"correct": ascii_uppercase[item.choices.index(item.answer)]} if choices else {}
    return (
        {"question": item.prompt, "answer": item.answer, **choices, **correct}
        | {"lead": item.lead, "evidence": item.evidence, "kind": item.kind, "id": item.pair.id}
        | origin(item.pair)
        | {"metadata": to_json(item.pair.metadata), "format_version": FORMAT_VERSION}
    )


def _inert(cell: Any) -> Any:
    """An apostrophe stops a spreadsheet from running the text as a formula."""
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell
