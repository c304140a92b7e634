import gzip
import io

import pypdfium2
import pytest
from reportlab.pdfgen.canvas import Canvas

from hf_scope import read_documents
from support.documents import RIGHT, column, heading, pdf, read

FIRST = [
    "The harbour of Skarn was dredged in 1902, when the",
    "town council bought a steam barge from the ship-",
    "yard at Velmouth. The work took three summers and",
    "moved more mud than the engineers had expected to",
]
SECOND = [
    "find under the old quay. A deep-water berth was",
    "added later for the ferries, and another deep-",
    "water berth for the colliers that sailed from the North-",
    "West coast, which brought the fuel that was burnt in",
]
THIRD = ["the kilns of Halden until the railway came in 1931."]
WHOLE = (
    "The harbour of Skarn was dredged in 1902, when the town council bought a steam barge from "
    "the shipyard at Velmouth. The work took three summers and moved more mud than the engineers "
    "had expected to find under the old quay. A deep-water berth was added later for the ferries, "
    "and another deep-water berth for the colliers that sailed from the North-West coast, which "
    "brought the fuel that was burnt in the kilns of Halden until the railway came in 1931."
)
TABLE = [("Year", "Ships", "Tons"), ("1902", "14", "3,100"), ("1903", "22", "4,800")]


@pytest.fixture(autouse=True)
def _in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def margins(number):
    return column(
        [f"Harbour reports of the northern coast are printed in volume {number}."], y=800
    ) + column([f"Page {number}"], x=280, y=40)


def paper():
    first = heading("The harbour") + column(FIRST) + column(SECOND, RIGHT)
    first += column(["1 The council's minutes for that year are lost."], y=640, size=7)
    second = column([*TABLE, "", "Table 1. Ships by year.", "", *THIRD])
    second += column(["depth = sound(quay, 3)"], y=600, font="Courier")
    second += heading("References", y=560)
    second += column(["Orla, M. (1950). The barges of Skarn. Velmouth Press."], y=540)
    return pdf(first + margins(1), None, second + margins(3))


def test_a_paragraph_is_whole_across_columns_pages_and_a_table():
    reading = read("a.pdf", paper())
    assert reading.paragraphs == ["The harbour", WHOLE]
    assert reading.headings == ["The harbour"]
    assert reading.skipped == {
        "table": 1,
        "code block": 1,
        "note": 2,
        "scanned page": 1,
        "reference list": 1,
    }


def test_offsets_know_their_page():
    (document,) = read("a.pdf.gz", gzip.compress(paper())).documents
    pages = [document.page_at(document.text.index(word)) for word in ("The", "burnt", "the kilns")]
    assert pages == [1, 1, 3]


def test_text_across_the_columns_is_read_in_its_place():
    above = (
        "This report tells how the harbour of Skarn was made deep enough for the largest ferries."
    )
    page = column([above], y=760) + column(FIRST) + column([*SECOND, *THIRD], RIGHT)
    assert read("a.pdf", pdf(page)).paragraphs == [above, WHOLE]


def test_a_page_that_is_shown_turned():
    file, turned = io.BytesIO(), pypdfium2.PdfDocument(paper())
    turned[0].set_rotation(90)
    turned.save(file)
    assert read("a.pdf", file.getvalue()).paragraphs == ["The harbour", WHOLE]


def test_a_caption_does_not_swallow_the_text_under_it():
    page = column(FIRST) + column([*TABLE, "", "Table 1. Ships.", *SECOND, *THIRD], RIGHT)
    assert read("a.pdf", pdf(page)).paragraphs == [WHOLE]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (pdf(None, None), "holds no prose, only 2 scanned pages"),
        (pdf(heading("The harbour")), "holds no prose"),
        (pdf([]), "holds no text"),
        (pdf(column(FIRST), encrypt="secret"), "has a password"),
        (b"%PDF-1.4 and no more", "not readable as PDF"),
    ],
    ids=["scan", "heading", "blank", "password", "damaged"],
)
def test_a_file_without_prose_is_named_with_the_reason(content, message):
    (error,) = read("a.pdf", content).errors
    assert error.startswith(f"a.pdf: {message}")


def test_the_limit_on_pages(monkeypatch):
    monkeypatch.setattr("hf_scope.formats.readers.pdf.MAX_PAGES", 2)
    assert read("a.pdf", paper()).errors == ["a.pdf: over the limit of 2 pages"]


def test_a_space_of_no_width_is_no_space():
    canvas = Canvas("a.pdf")
    canvas.drawString(60, 700, "The plasma of each runner was tested twice for ni ")
    width = canvas.stringWidth("The plasma of each runner was tested twice for ni")
    canvas.drawString(60 + width, 700, "trite in the morning.")
    canvas.save()
    (document,) = read_documents("a.pdf")
    assert document.text.endswith(" twice for nitrite in the morning.")
