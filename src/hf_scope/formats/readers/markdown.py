"""The prose of a Markdown file, by way of its HTML."""

import re
from collections import Counter

from markdown_it import MarkdownIt

from hf_scope.formats.files import MAX_NESTING
from hf_scope.formats.readers.html import html_blocks
from hf_scope.formats.readers.prose import FORMULA, NOTE, Block

_FRONT_MATTER = re.compile(
    r"(---|\+\+\+)[ \t]*\n(?=[\w-]+ ?[:=]).*?\n(?:\1|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL
)
_TITLE = re.compile(r"^title ?[:=][ \t]*(.+)", re.MULTILINE)
# Extensions that CommonMark leaves in the text: note marks, task boxes, alerts and anchors.
_EXTENSIONS = re.compile(r"(?<=\S)\[\^\w+\]|^\[[ xX]\] |^\[![A-Z]+\] ?| ?\{#[\w-]+\}$")
_FOOTNOTE = re.compile(r"\[\^\w+\]:")


def markdown_blocks(text: str, source: str, skipped: Counter[str]) -> list[Block]:
    text = re.sub(r"\r\n?", "\n", text)
    front = _FRONT_MATTER.match(text)
    html = _render(text[front.end() if front else 0 :], source)
    blocks = []
    for block in html_blocks(f"<body>{html}", source, skipped):
        if _FOOTNOTE.match(block.text):
            skipped[NOTE] += 1
        elif block.text.startswith("$$") and block.text.endswith("$$"):
            skipped[FORMULA] += 1
        else:
            blocks.append(block._replace(text=_EXTENSIONS.sub("", block.text)))
    if front and (title := _TITLE.search(front[0])) and not (blocks and blocks[0].level):
        blocks.insert(0, Block(title[1].strip("\"' "), 1))
    return blocks


def _render(text: str, source: str) -> str:
    parser = MarkdownIt("commonmark", {"maxNesting": MAX_NESTING})
    tokens = parser.enable(["table", "strikethrough"]).parse(text)
    # The parser drops what lies deeper, without a word.
    if any(token.level >= MAX_NESTING - 1 for token in tokens):
        raise ValueError(f"{source}: nested too deeply; the limit is {MAX_NESTING} levels")
    return str(parser.renderer.render(tokens, parser.options, {}))
