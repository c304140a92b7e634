"""Rows from CSV and TSV, as spreadsheets save them."""

import csv
from collections.abc import Iterable, Iterator
from itertools import chain, islice, zip_longest
from typing import Any, NamedTuple

from hf_scope.formats.files import MAX_RECORD, check_decoded, split_lines
from hf_scope.formats.readers.rows import Row, find_text_field, require_text_field

HEADER_WITHIN = 30
_DELIMITERS = ",;\t|"
# With one column there is no delimiter, and a comma is part of the text.
_NO_DELIMITER = "\x1f"


class _Header(NamedTuple):
    line: int
    delimiter: str
    cells: list[str]
    spaced: bool


def csv_rows(
    blocks: Iterable[str], source: str, text_field: str | None
) -> Iterator[Row | ValueError]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD))
    lines = split_lines(blocks, source)
    top = list(islice(lines, HEADER_WITHIN))
    if not "".join(top).strip():
        return
    header = _find_header(top, source, text_field)
    names = _distinct(header.cells)
    number = 0
    for where, cells in _records(chain(top[header.line :], lines), header, source):
        if isinstance(cells, list) and (not "".join(cells).strip() or cells == header.cells):
            continue
        number += 1
        if isinstance(cells, ValueError):
            yield cells
            continue
        try:
            yield Row(number, where, _fields(cells, names, header, where))
        except ValueError as error:
            yield error


def _fields(cells: list[str], names: list[str], header: _Header, where: str) -> dict[str, Any]:
    check_decoded("".join(cells), where)
    if len(cells) > len(names) and "".join(cells[len(names) :]).strip():
        raise ValueError(
            f"{where}: {len(cells)} cells under a header of {len(names)}; "
            f"put quotes around text that holds {header.delimiter!r}"
        )
    named = zip_longest(names, header.cells, cells[: len(names)])
    return {name: cell for name, given, cell in named if given or cell}


def _find_header(top: list[str], source: str, text_field: str | None) -> _Header:
    """The first line that names the text field. It also shows the delimiter."""
    splits = [_split(line, number) for number, line in enumerate(top, start=1)]
    found = [header for header in splits if find_text_field(header.cells, text_field)]
    if not found:
        likely = _likely_header([split for split in splits if _filled(split)] or splits)
        require_text_field(filter(None, likely.cells), text_field, f"{source}, line {likely.line}")
    # A title such as "Content" may stand above the real header.
    wide = (h for h in found if _filled(h) > 1 and not h.cells[-1].endswith((".", "?", "!")))
    return next(wide, found[0])


def _likely_header(splits: list[_Header]) -> _Header:
    """The first line of several short names, to list in a message."""
    names = (s for s in splits if _filled(s) > 1 and all(len(c.split()) < 4 for c in s.cells))
    return next((split for split in names if not split.cells[-1].endswith(".")), splits[0])


def _filled(header: _Header) -> int:
    return sum(map(bool, header.cells))


def _split(line: str, number: int) -> _Header:
    def cells(delimiter: str) -> list[str]:
        return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])

    delimiter = max(_NO_DELIMITER + _DELIMITERS, key=lambda delimiter: len(cells(delimiter)))
    names = [cell.strip() for cell in cells(delimiter)]
    return _Header(number, delimiter, names, spaced=f"{delimiter} " in line)


def _distinct(cells: list[str]) -> list[str]:
    """No column may hide another of its name."""
    names: dict[str, None] = {}
    for number, cell in enumerate(cells, start=1):
        names[f"{cell} column {number}".strip() if not cell or cell in names else cell] = None
    return list(names)


def _records(
    lines: Iterator[str], header: _Header, source: str
) -> Iterator[tuple[str, list[str] | ValueError]]:
    taken: list[str] = []

    def take() -> Iterator[str]:
        for line in lines:
            taken.append(line)
            yield line

    reader = csv.reader(
        take(), delimiter=header.delimiter, skipinitialspace=header.spaced, strict=True
    )
    while True:
        taken.clear()
        first = header.line + reader.line_num + 1
        try:
            if (cells := next(reader, None)) is None:
                return
            yield f"{source}, line {first}", cells
        except csv.Error as error:
            yield from _misquoted(taken, first, header, source, error)


def _misquoted(
    lines: list[str], first: int, header: _Header, source: str, error: csv.Error
) -> Iterator[tuple[str, list[str] | ValueError]]:
    """Most programs write TSV without quoting, so there a quote mark can be part of the text."""
    rows = [line.rstrip("\r\n").split("\t") for line in lines]
    if header.delimiter == "\t" and all(len(row) == len(header.cells) for row in rows):
        yield from ((f"{source}, line {n}", row) for n, row in enumerate(rows, start=first))
        return
    where = f"{source}, line {first}"
    lost = f"; lines up to {first + len(lines) - 1} are not read" if len(lines) > 1 else ""
    yield where, ValueError(f"{where}: a quote is unclosed or not doubled ({error}){lost}")
