"""Make a document of a row, whatever file it came from."""

import base64
import datetime
import math
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from hf_scope.formats.files import MAX_NESTING, MAX_RECORD
from hf_scope.text.records import Document

TEXT_FIELDS = ("text", "context", "content")
_PLAIN_TYPES = frozenset({str, int, bool, type(None)})


class Row(NamedTuple):
    """`number` makes the id of a row that has none, and `where` names it in an error."""

    number: int
    where: str
    fields: Any


def row_document(
    row: Any, default_id: str, source: str | None, where: str, text_field: str | None = None
) -> Document:
    """Field names match in any letter case. The fields that are left become `metadata`."""
    if not isinstance(row, dict):
        raise ValueError(f"{where}: expected an object, got {type(row).__name__}")
    fields = _json_value(row, where, 1)
    names = _by_folded_name(fields)
    field = _text_name(fields, names, text_field) or require_text_field(fields, text_field, where)
    text = fields.pop(field)
    if not isinstance(given := row.get(field, text), str):
        kind = "null" if text is None else type(given).__name__
        raise ValueError(f"{where}: '{field}' is {kind}, not a text")
    if len(text) > MAX_RECORD:
        raise ValueError(f"{where}: over the limit of {MAX_RECORD:,} characters")
    id = fields.pop("id" if "id" in fields else names.get("id"), None)
    title = fields.get("title" if "title" in fields else names.get("title"))
    return Document(
        id=default_id if id in (None, "") else str(id),
        text=text,
        source=source,
        title=title if isinstance(title, str) and title else None,
        metadata=fields,
        is_chunk=True,
    )


def find_text_field(fields: Iterable[str], text_field: str | None) -> str | None:
    fields = list(fields)
    return _text_name(fields, _by_folded_name(fields), text_field)


def require_text_field(fields: Iterable[str], text_field: str | None, where: str) -> str:
    fields = list(fields)
    if (field := find_text_field(fields, text_field)) is None:
        raise ValueError(
            f"{where}: no field {text_field or ' or '.join(TEXT_FIELDS)} among "
            f"{', '.join(name[:40] for name in fields) or 'none'}; "
            "name the right one with --text-field"
        )
    return field


def _by_folded_name(fields: list[str] | dict[str, Any]) -> dict[str, str]:
    return {name.strip().lower(): name for name in reversed(fields)}


def _text_name(fields: Iterable[str], names: dict[str, str], text_field: str | None) -> str | None:
    for wanted in (text_field,) if text_field else TEXT_FIELDS:
        if name := wanted if wanted in fields else names.get(wanted.lower()):
            return name
    return None


def _json_value(value: Any, where: str, depth: int) -> Any:
    """A copy that strict JSON can hold."""
    if isinstance(value, dict | list | tuple | Mapping):
        if depth > MAX_NESTING:
            raise ValueError(f"{where}: nested too deeply; the limit is {MAX_NESTING} levels")
        if isinstance(value, list | tuple):
            return [_json_value(item, where, depth + 1) for item in value]
        return {
            str(key): item if type(item) in _PLAIN_TYPES else _json_value(item, where, depth + 1)
            for key, item in value.items()
        }
    if type(value) in _PLAIN_TYPES:
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    if hasattr(value, "tolist"):
        return _json_value(value.tolist(), where, depth)
    return str(value)
