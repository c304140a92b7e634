"""The prose of a web page."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from lxml import etree

from hf_scope.formats.readers.prose import CODE, FORMULA, REFERENCES, SUPERSCRIPTS, TABLE, Block

_LEVELS = {f"h{level}": level for level in range(1, 7)}
_BLOCKS = re.compile(
    "h[1-6r]|p|div|[uod]l|li|d[dt]|t[rdh]|table|blockquote|section|article|main|header|footer|nav"
    "|aside|figure|figcaption|address|details|summary|center|pre|form|fieldset|body"
)
_UNREAD = re.compile(
    "head|script|style|noscript|template|nav|aside|footer|menu|dialog|button|select|textarea|label"
    "|svg|canvas|iframe|object|video|audio|figcaption|rt|rp|del|s|annotation"
)
_UNREAD_ROLES = re.compile("navigation|banner|contentinfo|complementary|search|dialog|doc-noteref")
_FURNITURE = re.compile(
    r"(?:site-|page-|main-|top-)?(?:nav|navbar|navigation|menu|sidebar|footer)|breadcrumbs?|toc"
    r"|cookie-?(?:banner|notice|consent|bar)|skip-link|sr-only|visually-hidden|headerlink"
    r"|nav(?:header|footer|box)|mw-editsection|hatnote|footnote-ref(?:erence)?|advertisement"
)
_REFERENCE_LISTS = {"references", "reflist", "ref-list", "bibliography", "doc-bibliography"}
_HIDDEN = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden")
_NOTE_MARK = re.compile(r"\s*\[.{1,20}\]\s*")
_LONGEST_CELL = 500


def html_blocks(text: str, source: str, skipped: Counter[str]) -> list[Block]:
    root = _parse(text, source)
    if root is None:
        return []
    mains = root.xpath("//main[not(@hidden)] | //*[@role='main']")
    blocks = list(_walk(mains[0] if mains else root, skipped))
    title = " ".join(root.findtext("head/title", "").split())
    needs_title = title and blocks and not any(block.level for block in blocks)
    return [Block(title, 1), *blocks] if needs_title else blocks


def _parse(text: str, source: str) -> Any:
    parser = etree.HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True
    )
    root = etree.fromstring(text.replace("\0", " ").encode(errors="replace"), parser)
    # libxml2 stops at such a fault, and returns the part that it has read.
    for fault in parser.error_log.filter_from_fatals():
        if root is not None:
            cause = "nested too deeply" if "depth" in fault.message else fault.message
            raise ValueError(f"{source}, line {fault.line}: {cause}")
    return root


def _walk(root: Any, skipped: Counter[str]) -> Iterator[Block]:
    paragraph = _Paragraph()
    walker = etree.iterwalk(root, events=("start", "end"))
    for event, element in walker:
        if _BLOCKS.fullmatch(element.tag) or (event == "start" and _is_blank_line(element)):
            yield from paragraph.finish()
        paragraph.follow(element, entering=event == "start")
        if event == "end":
            paragraph.add(element.tail if element is not root else "")
        elif kind := _counted_kind(element):
            skipped[kind] += 1
            walker.skip_subtree()
        elif element is not root and _is_furniture(element):
            walker.skip_subtree()
        elif element.tag == "sup":
            paragraph.add((element.text or "").translate(SUPERSCRIPTS))
        else:
            paragraph.add(" " if element.tag == "br" else element.text)
    yield from paragraph.finish()


class _Paragraph:
    """Gathers text up to the next block element."""

    def __init__(self) -> None:
        self.pieces: list[str] = []
        self.level = self.open_links = self.linked = 0

    def follow(self, element: Any, entering: bool) -> None:
        if element.tag in _LEVELS:
            self.level = _LEVELS[element.tag] if entering else 0
        elif element.tag == "a" and "href" in element.attrib:
            self.open_links += 1 if entering else -1

    def add(self, text: str | None) -> None:
        if text:
            self.pieces.append(text)
            self.linked += len(text.strip()) if self.open_links else 0

    def finish(self) -> Iterator[Block]:
        text = " ".join("".join(self.pieces).replace("\xad", "").split())
        is_menu = self.linked > 0.7 * len(text) and not text.endswith(".")
        self.pieces, self.linked = [], 0
        if text and (self.level or not is_menu):
            yield Block(text, self.level)


def _is_blank_line(element: Any) -> bool:
    before = element.getprevious() if element.tag == "br" else None
    return before is not None and before.tag == "br" and not (before.tail or "").strip()


def _names(element: Any) -> list[str]:
    return f"{element.get('class', '')} {element.get('role', '')}".lower().split()


def _text_of(element: Any) -> str:
    return "".join(element.itertext())


def _counted_kind(element: Any) -> str | None:
    if element.tag == "pre":
        return CODE
    if element.tag == "math" and element.get("display") == "block":
        return FORMULA
    if element.tag == "table" and not _lays_out_page(element):
        return TABLE if element.find(".//pre") is None else CODE
    return REFERENCES if _REFERENCE_LISTS.intersection(_names(element)) else None


def _lays_out_page(table: Any) -> bool:
    """Old pages and e-mails hold their prose in tables."""
    if table.get("role") == "presentation":
        return True
    if table.xpath("tr/th | */tr/th"):
        return False
    cells = table.iter("td")
    return bool(table.xpath(".//h1 | .//h2 | .//h3")) or any(
        len(_text_of(cell)) > _LONGEST_CELL and cell.find(".//pre") is None for cell in cells
    )


def _is_furniture(element: Any) -> bool:
    if _UNREAD.fullmatch(element.tag) or _UNREAD_ROLES.fullmatch(element.get("role", "")):
        return True
    if "hidden" in element.attrib or _HIDDEN.search(element.get("style", "")):
        return True
    if element.tag == "sup":
        return element.find("a") is not None or bool(_NOTE_MARK.fullmatch(_text_of(element)))
    if element.tag == "header":
        return not element.xpath(".//h1 | ancestor::article | ancestor::section | ancestor::main")
    # A section's id is often its heading, and a wrapper's class may name its neighbour.
    named = _names(element) + ([element.get("id", "")] if element.tag in ("div", "ul") else [])
    return (
        any(map(_FURNITURE.fullmatch, named))
        and element.tag not in ("html", "body")
        and "section" not in named
        and not element.xpath(".//h1 | .//article")
    )
