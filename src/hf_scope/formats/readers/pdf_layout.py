"""Find the running headers and the columns of PDF pages."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from hf_scope.formats.readers.pdf_lines import SAME_LINE, Line, join_pieces

_MARGIN_ROWS = 3
_PAGE_NUMBER = re.compile(r"\W*(?:page )?(?:#|[ivx]{1,5})(?: ?(?:of|/) ?#)?\W*")
# In ems.
_NARROWEST_COLUMN = 11
_NARROWEST_SIDEBAR = 7

Row = list[Line]


def rows_of(pieces: Sequence[Line]) -> list[Row]:
    """Pieces by baseline, from top to bottom and from left to right."""
    rows: list[Row] = []
    for piece in sorted(pieces, key=lambda piece: piece.y):
        first = rows[-1][0] if rows else None
        if first and piece.y - first.y < SAME_LINE * min(piece.size, first.size * 1.5):
            rows[-1].append(piece)
        else:
            rows.append([piece])
    return [sorted(row, key=lambda piece: piece.left) for row in rows]


def without_margins(pages: list[list[Line]], body_size: float) -> list[list[Line]]:
    """Drop rows at a page's top or foot that hold its number, or text that other pages repeat."""
    margins = [list(_margin_rows(rows_of(page), body_size)) for page in pages]
    seen: defaultdict[tuple[str, int], set[int]] = defaultdict(set)
    for piece in (piece for rows in margins for row in rows for piece in row):
        for step in (-1, 0, 1):
            seen[_pattern(piece), round(piece.y / 2) + step].add(piece.page)

    def is_running(row: Row) -> bool:
        repeated = any(len(seen[_pattern(piece), round(piece.y / 2)]) > 1 for piece in row)
        return repeated or bool(_PAGE_NUMBER.fullmatch(_pattern(join_pieces(row))))

    running = {piece for rows in margins for row in filter(is_running, rows) for piece in row}
    return [[piece for piece in page if piece not in running] for page in pages]


def _pattern(piece: Line) -> str:
    return re.sub(r"\d+", "#", piece.text.lower())


def _margin_rows(rows: list[Row], body_size: float) -> Iterator[Row]:
    """The outermost rows, where a gap parts them from the rest and they are no heading."""
    for inwards in (rows, rows[::-1]):
        outer = inwards[: _MARGIN_ROWS + 1]
        gaps = [abs(a[0].y - b[0].y) > 1.6 * body_size for a, b in pairwise(outer)]
        count = gaps.index(True) + 1 if any(gaps) else 0
        yield from (row for row in outer[:count] if row[0].size < 1.25 * body_size)


def columns_of(pieces: Sequence[Line], depth: int = 3) -> Iterator[list[Line]]:
    """The lines of each column, in reading order. What spans the columns is one of its own."""
    rows = rows_of(pieces)
    edges = Counter(round(piece.left) - 2 for piece in pieces).most_common(16) if depth else []
    weight, gutter = max(((_weight(rows, x), x) for x, _ in edges), default=(0, 0))
    if not weight:
        yield [join_pieces(row) for row in rows]
        return
    bands = groupby(_bands(rows, gutter), key=lambda band: bool(_side_by_side(band, gutter)))
    for split, group in bands:
        parts = [[piece for band in group for piece in band]]
        for part in _sides(parts[0], gutter) if split else parts:
            yield from columns_of(part, depth - 1)


def _bands(rows: list[Row], gutter: float) -> Iterator[list[Line]]:
    """Runs of rows that cross the gutter, and runs of rows that do not."""
    for _, band in groupby(rows, key=lambda row: any(p.left < gutter < p.right for p in row)):
        yield [piece for row in band for piece in row]


def _sides(pieces: list[Line], gutter: float) -> tuple[list[Line], list[Line]]:
    return [p for p in pieces if p.left < gutter], [p for p in pieces if p.left >= gutter]


def _weight(rows: list[Row], gutter: float) -> int:
    return sum(_side_by_side(band, gutter) for band in _bands(rows, gutter))


def _side_by_side(band: list[Line], gutter: float) -> int:
    """How well the band reads as two columns. A list's marks or a table's cells are too narrow."""
    left, right = sides = _sides(band, gutter)
    if not right or not left or any(piece.right > gutter for piece in left):
        return 0
    widths = [(max(p.right for p in s) - min(p.left for p in s)) / s[0].size for s in sides]
    prose = [sum(piece.ems >= _NARROWEST_COLUMN for piece in side) for side in sides]
    beside_sidebar = min(widths) > _NARROWEST_SIDEBAR and max(widths) > 25 and max(prose) > 4
    if max(prose) < 3 or (min(widths) < _NARROWEST_COLUMN and not beside_sidebar):
        return 0
    return sum(prose) + min(prose)
