"""The pieces of text on a PDF page, with their places and fonts."""

import ctypes
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

import pypdfium2.raw as pdfium

from hf_scope.formats.readers.prose import SUPERSCRIPTS
from hf_scope.text.non_answers import UNKNOWN

# Distances are in ems, the size of the font.
_NO_WIDTH = 0.05
_SPACE = 0.15
_PIECE_GAP = 0.9
SAME_LINE = 0.55

_BOLD = re.compile(r"bold|black|demi|heavy|medi(?!um)|cm(ss)?bx|sf[bs]x|[-.]Bd?$|TB$", re.I)
_MONO = re.compile(r"mono(?!type)|monl|courier|consol|menlo|typewriter|(cm|sf|tx|t1x)i?tt", re.I)
_MATH = re.compile(r"math|symbol|cm(mi|sy|ex)|ms[ab]m|tx(mi|sy|ex)|mt(mi|sy|ex)", re.I)
_LIGATURES = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}
# PDFium marks a hyphen at a line's end with 2 or U+FFFE. TeX's bitmap fonts have the other codes.
_REPAIRS = _LIGATURES | dict.fromkeys((2, 0xAD, 0xFFFE, 0x2010), "-")
_REPAIRS |= dict(zip(range(0x1B, 0x20), ("ff", "fi", "fl", "ffi", "ffl"), strict=True))
_ACCENTS = dict(zip("´¨ˆ˜ˇ˚˘", "\u0301\u0308\u0302\u0303\u030c\u030a\u0306", strict=True))
_LOOSE_ACCENT = re.compile(f"([{''.join(_ACCENTS)}])([a-zA-Zı])")
_RAISED = re.compile("\1([^\1]*)\1")


class Font(NamedTuple):
    size: float
    bold: bool
    mono: bool
    math: bool
    quarter_turns: int


class _Glyph(NamedTuple):
    text: str
    left: float
    right: float
    y: float
    font: Font
    after_space: bool


@dataclass(frozen=True)
class Line:
    """A line or a piece of one. `y` is its baseline and grows downwards.

    `bold`, `mono` and `math` are shares of its characters. `gaps` are those between its pieces.
    """

    text: str
    left: float
    right: float
    y: float
    size: float
    bold: float
    mono: float
    math: float
    page: int
    gaps: tuple[float, ...] = ()

    @property
    def ems(self) -> float:
        return (self.right - self.left) / self.size


def page_pieces(text_page: Any, page: int) -> list[Line]:
    """Text that runs another way than most of the page, like a stamp in the margin, is left out."""
    glyphs = list(_glyphs(text_page.raw))
    directions = Counter(glyph.font.quarter_turns for glyph in glyphs)
    main = max(directions, key=directions.__getitem__, default=0)
    runs = _runs([glyph for glyph in glyphs if glyph.font.quarter_turns == main])
    return [piece for run in runs if (piece := _piece(run, page)).text]


def join_pieces(pieces: Sequence[Line]) -> Line:
    """The line that these pieces, from left to right, make."""
    if len(pieces) == 1:
        return pieces[0]
    main = max(pieces, key=lambda piece: len(piece.text))
    length = sum(len(piece.text) for piece in pieces)
    shares = {
        name: sum(getattr(piece, name) * len(piece.text) for piece in pieces) / length
        for name in ("bold", "mono", "math")
    }
    return Line(
        text=" ".join(piece.text for piece in pieces),
        left=pieces[0].left,
        right=max(piece.right for piece in pieces),
        y=main.y,
        size=main.size,
        page=main.page,
        gaps=tuple((after.left - before.right) / main.size for before, after in pairwise(pieces)),
        **shares,
    )


def _glyphs(text_page: Any) -> Iterator[_Glyph]:
    box, x, y = pdfium.FS_RECTF(), ctypes.c_double(), ctypes.c_double()
    fonts: dict[bytes, Font] = {}
    after_space, typed_space = False, (math.inf, math.inf)
    for index in range(pdfium.FPDFText_CountChars(text_page)):
        code = pdfium.FPDFText_GetUnicode(text_page, index)
        text = _REPAIRS.get(code) or chr(min(code, 0x10FFFF))
        pdfium.FPDFText_GetCharOrigin(text_page, index, x, y)
        if text.isspace():
            if not after_space and not pdfium.FPDFText_IsGenerated(text_page, index):
                typed_space = x.value, y.value
            after_space = after_space or text not in "\r\n"
            continue
        owner = bytes(pdfium.FPDFText_GetTextObject(text_page, index))
        font = fonts.get(owner) or fonts.setdefault(owner, _font(text_page, index))
        pdfium.FPDFText_GetLooseCharBox(text_page, index, box)
        # Some typesetters put a space of no width wherever a word could have been hyphenated.
        after_space &= math.dist(typed_space, (x.value, y.value)) > _NO_WIDTH * font.size
        place = (
            (x.value, box.right, -y.value),
            (y.value, box.top, x.value),
            (-x.value, -box.left, y.value),
            (-y.value, -box.bottom, -x.value),
        )[font.quarter_turns % 4]
        is_known = code > 31 or (code in _REPAIRS and not font.math)
        yield _Glyph(text if is_known else UNKNOWN, *place, font, after_space)
        after_space = False


def _font(text_page: Any, index: int) -> Font:
    matrix, buffer = pdfium.FS_MATRIX(), ctypes.create_string_buffer(256)
    pdfium.FPDFText_GetMatrix(text_page, index, matrix)
    pdfium.FPDFText_GetFontInfo(text_page, index, buffer, len(buffer), None)
    name = buffer.value.decode("latin-1").rpartition("+")[2]
    size = pdfium.FPDFText_GetFontSize(text_page, index) * math.hypot(matrix.a, matrix.b)
    turns = math.atan2(matrix.b, matrix.a) / (math.pi / 2)
    return Font(
        size=max(round(abs(size), 1), 1.0),
        bold=bool(_BOLD.search(name)),
        mono=bool(_MONO.search(name)),
        math=bool(_MATH.search(name)),
        quarter_turns=round(turns) % 4 if abs(turns - round(turns)) < 0.1 else -1,
    )


def _runs(glyphs: list[_Glyph]) -> Iterator[list[_Glyph]]:
    """Glyphs that follow each other on one line without a wide gap."""
    run: list[_Glyph] = []
    for glyph in glyphs:
        if run:
            last = run[-1]
            size = max(glyph.font.size, last.font.size)
            gap = (glyph.left - last.right) / size
            if abs(glyph.y - last.y) > SAME_LINE * size or not -2 < gap < _PIECE_GAP:
                yield run
                run = []
        run.append(glyph)
    if run:
        yield run


def _piece(run: list[_Glyph], page: int) -> Line:
    size, y = Counter((glyph.font.size, round(glyph.y, 1)) for glyph in run).most_common(1)[0][0]
    return Line(
        text=_text(run, size, y),
        left=run[0].left,
        right=max(glyph.right for glyph in run),
        y=y,
        size=size,
        bold=sum(glyph.font.bold for glyph in run) / len(run),
        mono=sum(glyph.font.mono for glyph in run) / len(run),
        math=sum(glyph.font.math for glyph in run) / len(run),
        page=page,
    )


def _text(run: list[_Glyph], size: float, y: float) -> str:
    parts = []
    for before, glyph in pairwise([run[0], *run]):
        if glyph.after_space or glyph.left - before.right > _SPACE * size:
            parts.append(" ")
        raised = y - glyph.y > 0.2 * size and glyph.font.size < 0.9 * size
        parts.append(f"\1{glyph.text}\1" if raised else glyph.text)
    text = _RAISED.sub(_superscript, "".join(parts).replace("\1\1", ""))
    text = _LOOSE_ACCENT.sub(_compose, text).lstrip(UNKNOWN)  # There it is mostly a bullet.
    # PDFium gives a character beyond U+FFFF as two halves.
    return " ".join(text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").split())


def _superscript(match: re.Match[str]) -> str:
    """After a word or a punctuation mark it points to a note; after "m" or "10" it is a power."""
    before = match.string[max(0, match.start() - 4) : match.start()]
    if re.fullmatch(r"[\d,–*∗†‡]+", match[1]) and re.search(r"[^\W_]{4}$|[.,;:”’]$", before):
        return ""
    return match[1].translate(SUPERSCRIPTS)


def _compose(match: re.Match[str]) -> str:
    """TeX prints an accent first, and then the letter under it."""
    return unicodedata.normalize("NFC", match[2].replace("ı", "i") + _ACCENTS[match[1]])
