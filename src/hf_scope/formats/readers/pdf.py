"""The prose of a PDF, in reading order, with paragraphs whole across columns and pages."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import groupby, pairwise

import pypdfium2

from hf_scope.formats.readers.pdf_layout import columns_of, without_margins
from hf_scope.formats.readers.pdf_lines import Line, page_pieces
from hf_scope.formats.readers.pdf_parts import (
    BULLET,
    HEADING,
    PROSE,
    SCRAP,
    SENTENCE_END,
    Body,
    Part,
    parts_of,
)
from hf_scope.formats.readers.prose import FRAGMENT, NOTE, SCANNED, TABLE, Block

MAX_PAGES = 10_000
MAX_PAGE_CHARACTERS = 200_000

_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_BROKEN_WORD = re.compile(r"(-?)([^\W\d_]+)-$")
_OPENING = re.compile(r"abstract|summary|introduction|^\d", re.IGNORECASE)
_FOOTNOTE = re.compile(r"[⁰¹²³⁴⁵⁶⁷⁸⁹*∗†‡§©]|\d{1,2} ?[A-Z]")


def pdf_blocks(data: bytes, source: str, skipped: Counter[str]) -> Iterator[Block]:
    pages = _read_pages(data, source, skipped)
    if not any(pages):
        return
    size = _commonest((piece.size, len(piece.text)) for page in pages for piece in page)
    columns = [column for page in without_margins(pages, size) for column in columns_of(page)]
    body = _body(columns, size)
    words = _whole_words(columns)
    parts = [part for column in columns for part in _without_footnotes(column, body)]
    _count(parts, skipped)
    for part in _paragraphs(_without_byline(parts), skipped):
        block = _block(part, words)
        if part.kind == HEADING:
            yield block._replace(level=1)
        elif _is_prose(block.text) or BULLET.match(part.lines[0].text):
            yield block
        else:
            skipped[FRAGMENT] += 1


def _read_pages(data: bytes, source: str, skipped: Counter[str]) -> list[list[Line]]:
    try:
        with closing(pypdfium2.PdfDocument(data)) as pdf:
            if len(pdf) > MAX_PAGES:
                raise ValueError(f"{source}: over the limit of {MAX_PAGES:,} pages")
            return [_read_page(pdf, number, source, skipped) for number in range(1, len(pdf) + 1)]
    except pypdfium2.PdfiumError as error:
        cause = "has a password" if "password" in str(error) else f"not readable as PDF ({error})"
        raise ValueError(f"{source}: {cause}") from None


def _read_page(
    pdf: pypdfium2.PdfDocument, number: int, source: str, skipped: Counter[str]
) -> list[Line]:
    with closing(pdf[number - 1]) as page, closing(page.get_textpage()) as text:
        if text.count_chars() > MAX_PAGE_CHARACTERS:
            raise ValueError(
                f"{source}, page {number}: over the limit of {MAX_PAGE_CHARACTERS:,} characters"
            )
        # A scan may still carry a line of text, such as an archive's stamp.
        if text.count_chars() < 200 and _pictured_share(page) > (0.5 if text.count_chars() else 0):
            skipped[SCANNED] += 1
        return page_pieces(text, number)


def _pictured_share(page: pypdfium2.PdfPage) -> float:
    pictures = page.get_objects(filter=[pypdfium2.raw.FPDF_PAGEOBJ_IMAGE])
    bounds = (picture.get_bounds() for picture in pictures)
    area = sum((right - left) * (top - bottom) for left, bottom, right, top in bounds)
    return float(area / max(page.get_width() * page.get_height(), 1))


def _commonest(weighted: Iterable[tuple[float, int]], default: float = 0) -> float:
    totals: Counter[float] = Counter()
    for value, weight in weighted:
        totals[value] += weight
    return max(totals, key=totals.__getitem__, default=default)


def _body(columns: list[list[Line]], size: float) -> Body:
    lines = [line for column in columns for line in column if line.size == size]
    distances = (
        (round((line.y - above.y) / size, 1), 1)
        for column in columns
        for above, line in pairwise(column)
        if above.size == line.size == size and not SENTENCE_END.search(above.text)
    )
    return Body(
        size=size,
        pitch=min(max(_commonest(distances, default=1.2), 1.0), 2.6),
        mono=sum(line.mono for line in lines) > 0.9 * len(lines),
        bold=sum(line.bold for line in lines) > 0.5 * len(lines),
    )


def _without_footnotes(column: list[Line], body: Body) -> list[Part]:
    """Small print at a column's foot is notes, unless a heading or a colon leads into it."""
    parts = list(parts_of(column, body))
    start = len(parts)
    while start and parts[start - 1].size < 0.95 * body.size:
        start -= 1
    above = parts[start - 1] if start else None
    in_notes = bool(above and above.kind == PROSE and len(above.lines) > 1 and above.end != ":")
    for part in parts[start:]:
        in_notes = part.kind != HEADING and (in_notes or bool(_FOOTNOTE.match(part.lines[0].text)))
        if in_notes and part.kind == PROSE:
            part.kind = NOTE
    return parts


def _count(parts: list[Part], skipped: Counter[str]) -> None:
    """Neighbouring parts of one kind count as one."""
    for kind, group in groupby((p for p in parts if p.kind != SCRAP), key=lambda part: part.kind):
        if kind not in (PROSE, HEADING) and (kind != TABLE or sum(len(p.lines) for p in group) > 1):
            skipped[kind] += 1


def _without_byline(parts: list[Part]) -> list[Part]:
    """Authors are set like headings: under the title, above another heading or in an odd size."""
    start = next((i for i, p in enumerate(parts) if p.kind == PROSE and len(p.lines) > 2), 0)
    sizes = {part.size for part in parts[start:] if part.kind == HEADING}
    largest = max((part.size for part in parts[:start] if part.kind == HEADING), default=0)
    for part, below in pairwise(parts[: start + 1]):
        if part.kind != HEADING or part.size > 0.9 * largest or _OPENING.search(part.lines[0].text):
            continue
        if below.kind == HEADING or (sizes and part.size not in sizes):
            part.kind = SCRAP
    return parts


def _paragraphs(parts: list[Part], skipped: Counter[str]) -> Iterator[Part]:
    """An unfinished paragraph goes on after a column's end, a page's end, a table or a figure."""
    unfinished: Part | None = None
    between: list[Part] = []
    for part in (part for part in parts if part.kind in (PROSE, HEADING)):
        if unfinished and _continues(unfinished, part):
            unfinished.lines += part.lines
            unfinished.full = part.full
            skipped[FRAGMENT] += len(between)
            between = []
        elif unfinished and _interrupts(unfinished, part):
            between.append(part)
        else:
            yield from filter(None, [unfinished, *between])
            unfinished, between = part, []
    yield from filter(None, [unfinished, *between])


def _is_open(part: Part) -> bool:
    ended = part.end != ":" and SENTENCE_END.search(part.lines[-1].text)
    return part.kind == PROSE and (part.full or part.end == "-") and not ended


def _continues(before: Part, part: Part) -> bool:
    if part.kind != PROSE or abs(part.size - before.size) > 0.07 * part.size:
        return False
    last, first = before.lines[-1], part.lines[0]
    if first.page > last.page + 2 or BULLET.match(first.text):
        return False
    moved_on = first.page > last.page or first.y < last.y
    starts_anew = before.end == ":" or part.indented or not moved_on or not _is_prose_line(part)
    return _is_open(before) and (first.text[0].islower() or not starts_anew)


def _is_prose_line(part: Part) -> bool:
    return part.full or bool(SENTENCE_END.search(part.lines[-1].text))


def _interrupts(before: Part, part: Part) -> bool:
    """Small print, or a label of a figure."""
    is_label = part.kind == PROSE and len(part.lines) == 1 and not _is_prose_line(part)
    return _is_open(before) and (is_label or part.size < 0.93 * before.size)


def _is_prose(text: str) -> bool:
    """Labels of figures, authors and addresses make no sentence."""
    words = _WORD.findall(text)
    if SENTENCE_END.search(text) and (len(words) > 2 or "。" in text):
        return True
    return len(words) > 7 and sum(word[0].isupper() for word in words) < 0.5 * len(words)


def _whole_words(columns: list[list[Line]]) -> set[str]:
    """The document's words, without the halves of those broken at a line's end."""
    text = "\n".join(line.text for column in columns for line in column)
    return set(_WORD.findall(re.sub(r"\b\w+-\n\w+", " ", text.lower())))


def _block(part: Part, words: set[str]) -> Block:
    first = part.lines[0]
    text = first.text[2:] if BULLET.match(first.text) else first.text
    pages = [(0, first.page)]
    for line in part.lines[1:]:
        text = _before_next_line(text, line.text, words)
        if line.page != pages[-1][1]:
            pages.append((len(text), line.page))
        text += line.text
    return Block(text, pages=tuple(pages))


def _before_next_line(text: str, line: str, words: set[str]) -> str:
    """A hyphen stays where the document has the word with it, or has both halves as words."""
    if not re.search(r"\S[-–—/]$|[\u3000-\u9fff]$", text[-2:]):
        return text + " "
    head, tail = _BROKEN_WORD.search(text[-40:]), _WORD.match(line)
    if not head or not tail:
        return text
    start, end = head[2].lower(), tail[0].lower().partition("-")[0]
    if start + end in words:
        return text[:-1]
    if end in ("and", "or") and start in words:
        return text + " "
    is_compound = (
        f"{start}-{end}" in words
        or (tail[0][0].isupper() and not head[2].isupper())
        or (start in words and end in words and min(len(start), len(end)) > 2)
        or (bool(head[1]) and start in words)
    )
    return text if is_compound else text[:-1]
