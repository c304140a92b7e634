"""The prose of a Word file."""

import io
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator
from functools import cache
from typing import Any

import docx
from docx.enum.style import WD_STYLE_TYPE
from docx.oxml.ns import qn
from lxml import etree

from hf_scope.formats.files import MAX_WHOLE_FILE, check_unpacked
from hf_scope.formats.readers.prose import CODE, NOTE, REFERENCES, TABLE, Block

_OLE_MAGIC = b"\xd0\xcf\x11\xe0"
# python-docx checks no part's layout, so a strange one fails in many ways.
_FAULTS = (
    *(zipfile.BadZipFile, zlib.error, EOFError, etree.LxmlError),
    *(KeyError, RuntimeError, AttributeError, TypeError),
)
_HEADING_STYLE = re.compile(r"heading (\d)|title")
_SKIPPED_STYLES = {
    CODE: re.compile(r".*\b(code|preformatted|verbatim|listing)\b.*|sourcecode"),
    REFERENCES: re.compile(r".*bibliography.*"),
    NOTE: re.compile("caption"),
    "": re.compile(r"toc .*|contents .*|index \d|table of figures|header|footer"),
}
_MONOSPACED = re.compile(r"courier|consolas|menlo|\bmono\b", re.IGNORECASE)
# With tracked changes accepted, and without hidden text and text boxes.
_RUNS = (
    "(./w:r | ./*[not(self::w:r)]//w:r)"
    "[not(ancestor::w:del | ancestor::w:moveFrom | ancestor::w:txbxContent | w:rPr/w:vanish)]"
)


def docx_blocks(data: bytes, source: str, skipped: Counter[str]) -> Iterator[Block]:
    body, known_styles = _open(data, source)

    @cache
    def style_names(style_id: str | None) -> list[str]:
        return _lineage(known_styles.get_by_id(style_id, WD_STYLE_TYPE.PARAGRAPH))

    before = None
    for element in body:
        if element.tag == qn("w:tbl"):
            skipped[TABLE] += 1
            before = None
            continue
        runs = [run for run in element.xpath(_RUNS) if run.text]
        if not (text := " ".join("".join(run.text for run in runs).replace("\xad", "").split())):
            continue
        styles = style_names(element.xpath("string(w:pPr/w:pStyle/@w:val)") or None)
        kind = _skipped_kind(styles, runs)
        if kind is None:
            yield Block(text, _level(element, styles, runs, text))
        elif kind and kind != before:
            skipped[kind] += 1
        before = kind


def _open(data: bytes, source: str) -> tuple[list[Any], Any]:
    """The body's elements, and the styles."""
    if data.startswith(_OLE_MAGIC):
        raise ValueError(f"{source}: has a password or is an old .doc; save it as a plain .docx")
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            size = sum(member.file_size for member in archive.infolist())
        check_unpacked(size, len(data), source)
        if size > MAX_WHOLE_FILE:
            raise ValueError(f"{source}: unpacks to over the limit of {MAX_WHOLE_FILE:,} bytes")
        document = docx.Document(io.BytesIO(data))
        return list(_body_elements(document.element.body)), document.styles
    except _FAULTS as error:
        raise ValueError(f"{source}: not readable as DOCX ({error})") from None


def _body_elements(parent: Any) -> Iterator[Any]:
    """Paragraphs and tables, also those inside content controls."""
    for element in parent:
        if element.tag in (qn("w:p"), qn("w:tbl")):
            yield element
        else:
            yield from _body_elements(element)


def _lineage(style: Any) -> list[str]:
    """The names of a style and of those that it is based on."""
    names: list[str] = []
    while style is not None and (name := (style.name or "").lower()) not in names:
        names.append(name)
        style = style.base_style
    return names


def _skipped_kind(styles: list[str], runs: list[Any]) -> str | None:
    """None for prose, and "" for what is not worth counting."""
    for kind, pattern in _SKIPPED_STYLES.items():
        if any(map(pattern.fullmatch, styles)):
            return kind
    fonts = (run.xpath("string(w:rPr/w:rFonts/@w:ascii)") for run in runs)
    is_sentence = runs[-1].text.rstrip().endswith((".", "?", "!"))
    return CODE if not is_sentence and all(map(_MONOSPACED.search, fonts)) else None


def _level(paragraph: Any, styles: list[str], runs: list[Any], text: str) -> int:
    for match in filter(None, map(_HEADING_STYLE.fullmatch, styles)):
        return int(match[1] or 1)
    if (outline := paragraph.xpath("string(w:pPr/w:outlineLvl/@w:val)")) in tuple("012345678"):
        return int(outline) + 1
    # Many people make a heading by pressing the bold button.
    bold = (run.xpath("w:rPr/w:b[not(@w:val='0' or @w:val='false')]") for run in runs)
    return 9 if len(text.split()) <= 12 and not text.endswith((".", "!")) and all(bold) else 0
