"""Read documents from text files, JSON Lines, folders and standard input."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from hf_scope.formats.files import STDIN, file_kind, numbered_lines, parse_json, read_text
from hf_scope.text.records import Document

TEXT_FIELDS = ("text", "context", "content")
_JSON_LINES = (".jsonl", ".ndjson")
_PLAIN = (".txt", ".text", ".md", ".markdown", ".rst", "")
_STARTS_WITH_OBJECT = re.compile(r'\s*\{\s*"')

OnError = Callable[[Exception], None]


def _raise(error: Exception) -> None:
    raise error


def read_documents(
    paths: str | Path | Iterable[str | Path],
    *,
    text_field: str | None = None,
    encoding: str | None = None,
    on_error: OnError = _raise,
) -> Iterator[Document]:
    """A document for each text file and each row of JSON Lines, lazily.

    Args:
        paths: Files, folders, or "-" for standard input.
        text_field: The field that holds a row's text, if not `text`, `context` or `content`.
        encoding: Overrides the detection of UTF-8, UTF-16 and cp1252.
        on_error: Is given the error of each file or row that cannot be read, and reading goes on.
            By default the error is raised.
    """
    for path in _files([paths] if isinstance(paths, str | os.PathLike) else paths):
        source = path if path == STDIN else Path(path).as_posix()
        kind = file_kind(path)
        try:
            if kind not in (*_PLAIN, *_JSON_LINES) and Path(path).exists():
                known = ", ".join(filter(None, (*_PLAIN, *_JSON_LINES)))
                raise ValueError(f"{source}: cannot read {kind} files, only {known}")
            text = read_text(path, encoding)
        except (OSError, ValueError) as error:
            on_error(error)
            continue
        if kind not in _JSON_LINES and not (kind == "" and _STARTS_WITH_OBJECT.match(text)):
            yield Document(id=source, text=text, source=source)
            continue
        for number, line in numbered_lines(text):
            where = f"{source}, line {number}"
            try:
                row = parse_json(line, where)
                document = row_document(row, f"{source}:{number}", source, where, text_field)
            except ValueError as error:
                on_error(error)
            else:
                yield document


def row_document(
    row: Any, default_id: str, source: str | None, where: str, text_field: str | None = None
) -> Document:
    """Field names match in any letter case. The fields that are left become `metadata`."""
    if not isinstance(row, dict):
        raise ValueError(f"{where}: expected an object, got {type(row).__name__}")
    fields = dict(row)

    def name_of(*wanted: str) -> str | None:
        names = {name.strip().lower(): name for name in reversed(fields)}
        return next(
            (w if w in fields else names[w.lower()] for w in wanted if w.lower() in names), None
        )

    wanted = (text_field,) if text_field else TEXT_FIELDS
    if (field := name_of(*wanted)) is None:
        raise ValueError(
            f"{where}: no field {' or '.join(wanted)} among {', '.join(fields) or 'none'}; "
            "name the right one with --text-field"
        )
    if not isinstance(text := fields.pop(field), str):
        kind = "null" if text is None else type(text).__name__
        raise ValueError(f"{where}: '{field}' is {kind}, not a text")
    id = fields.pop(name_of("id"), None)
    title = fields.get(name_of("title"))
    return Document(
        id=default_id if id in (None, "") else str(id),
        text=text,
        source=source,
        title=title if isinstance(title, str) and title else None,
        metadata=fields,
        is_chunk=True,
    )


def _files(paths: Iterable[str | Path]) -> Iterator[str]:
    for path in map(str, paths):
        if path != STDIN and Path(path).is_dir():
            for file in sorted(Path(path).rglob("*")):
                hidden = any(part.startswith(".") for part in file.relative_to(path).parts)
                if file.is_file() and not hidden:
                    yield str(file)
        else:
            yield path
