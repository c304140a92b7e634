import lxml.html
import pytest

from hf_scope import Document
from hf_scope.report.pages import spans_page
from support import awkward, tiny
from support.servers import browser_page
from test_exports import MILL, export, pair

MARKUP = '<script>document.title = "x"</script><img src="pixel.png"> &amp; {{ 1 }} </p>'


def spans(text, *answers):
    return [tiny.span(text, answer) | {"score": 0.5} for answer in answers]


@pytest.fixture(scope="module")
def page():
    with browser_page(width=390) as page:
        yield page


def test_the_page_of_pairs_in_chromium(page, tmp_path):
    odd = f"{MARKUP} Orla\n  paid 12 crowns. {awkward.ONE_WORD[:400]}"
    pairs = [
        pair(title="Mills", question_type="NUM", page=3, metadata={"team": "field service"}),
        pair(
            answer="Orla Brindle", question="Who was she?", flags=["needs_context"], title="Mills"
        ),
        pair(odd, "12", MARKUP, document_id=MARKUP, metadata={MARKUP: [MARKUP]}, scores={}),
    ]
    assert export(pairs, tmp_path / "pairs.html", "html").startswith("3 pairs written")
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto((tmp_path / "pairs.html").as_uri())

    assert page.locator(".text").all_text_contents() == [MILL, odd]
    assert page.locator("mark").all_text_contents() == ["Orla Brindle", "1910", "12"]
    first, second, third = (
        " ".join(row.split()) for row in page.locator("tr:has(td)").all_inner_texts()
    )
    assert first == "1 Who was she? needs context Orla Brindle 0.50 0.90 0.70"
    assert second.startswith("2 When was the Velmouth mill founded? NUM 1910")
    assert third == f"1 {MARKUP} 12 – – –"
    assert page.title() == "Questions and answers" and not page.locator("script, img").count()
    assert requests == [page.url]
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_the_page_of_spans_in_chromium(page, tmp_path):
    results = [
        (Document(id="a", text=MILL), spans(MILL, "Orla Brindle", "Brindle founded", "1910")),
        (Document(id=MARKUP, text=awkward.SYMBOLS), spans(awkward.SYMBOLS, "Cafe\u0301 Łąka")),
        (Document(id="c", text=MARKUP, metadata={"team": "field service"}), []),
    ]
    (tmp_path / "spans.html").write_text("".join(spans_page(results)), encoding="utf-8")
    page.goto((tmp_path / "spans.html").as_uri())
    assert page.locator(".text").all_text_contents() == [document.text for document, _ in results]
    marks = page.locator("mark").evaluate_all("m => m.map(m => [m.textContent, m.dataset.ends])")
    assert marks == [
        ["Orla ", None],
        ["Brindle", "1"],
        [" founded", "2"],
        ["1910", "3"],
        ["Cafe\u0301 Łąka", "1"],
    ]
    last = page.locator("section").last.inner_text()
    assert "team: field service" in last and "No span" in last


def test_the_page_of_spans_is_written_as_results_come():
    def results():
        yield Document(id="a", text=awkward.BROKEN), spans(awkward.BROKEN, "12")
        raise AssertionError("read too far")

    text = ""
    pieces = spans_page(results())
    while "</section>" not in text:
        text += next(pieces)
    assert lxml.html.fromstring(text.encode()).xpath("//mark/text()") == ["12"]
    assert "Let \ufffd be" in text and "No documents" in "".join(spans_page([]))
