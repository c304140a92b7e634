"""Make small input files from the text that a test gives, and read them."""

import io
from collections import Counter
from pathlib import Path

import docx
from PIL import Image
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

from hf_scope import read_documents

LEFT, RIGHT, TOP = 60, 310, 720


def column(lines, x=LEFT, y=TOP, size=10, font="Times-Roman"):
    """What `pdf` draws, a line every 1.2 ems. A tuple is a table's row, and "" a gap."""
    return [
        (x + 70 * cell, y - 1.2 * size * row, font, size, text)
        for row, line in enumerate(lines)
        for cell, text in enumerate(line if isinstance(line, tuple) else [line])
        if text
    ]


def heading(text, x=LEFT, y=TOP + 24):
    return column([text], x, y, size=13, font="Times-Bold")


def pdf(*pages, **options):
    """A page of None is a scan. Text is drawn row by row, across the columns."""
    file = io.BytesIO()
    canvas = Canvas(file, **options)
    for page in pages:
        if page is None:
            canvas.drawImage(ImageReader(Image.new("L", (8, 8), 200)), 0, 0, 595, 842)
        for x, y, font, size, text in sorted(page or [], key=lambda item: (-item[1], item[0])):
            canvas.setFont(font, size)
            canvas.drawString(x, y, text)
        canvas.showPage()
    canvas.save()
    return file.getvalue()


def word_file(*paragraphs):
    """Each is a text, (text, style), or a function that is given the document."""
    document = docx.Document()
    for paragraph in paragraphs:
        if callable(paragraph):
            paragraph(document)
        else:
            document.add_paragraph(*([paragraph] if isinstance(paragraph, str) else paragraph))
    file = io.BytesIO()
    document.save(file)
    return file.getvalue()


class Reading:
    """What `read_documents` gives for some paths: documents, errors and counts."""

    def __init__(self, *paths, **options):
        errors = []
        self.skipped = Counter()
        self.documents = list(
            read_documents(paths, on_error=errors.append, skipped=self.skipped, **options)
        )
        self.errors = list(map(str, errors))
        self.texts = [document.text for document in self.documents]
        self.ids = [document.id for document in self.documents]

    @property
    def paragraphs(self):
        assert self.errors == []
        (text,) = self.texts
        return text.split("\n\n")

    @property
    def headings(self):
        (document,) = self.documents
        assert all(document.text[h.start : h.end] == h.title for h in document.headings)
        return [heading.title for heading in document.headings]


def write(name, content):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return name


def read(name, content, **options):
    return Reading(write(name, content), **options)
