import io
import zipfile

import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from hf_scope import read_documents
from support.documents import read, word_file

PAINTED = "It was repainted in 1998."


@pytest.fixture(autouse=True)
def _in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_markdown():
    reading = read(
        "a.md",
        "---\r\nauthor: Orla\r\n---\r\n# Halden *Bridge* {#top}\r\n\r\n"
        "It was **repainted**[^1] in\r\n[1998](paint.html). ![A photo](a.png)\n\n"
        "```sh\n# not a heading\n```\n\n| a | b |\n| - | - |\n| 1 | 2 |\n\n"
        "Tolls\n-----\n\n- [x] Carts pay `2d` &amp; more.\n- Walkers go free.\n\n"
        "<script>track()</script>\n\n[^1]: In green paint.\n\n"
        "## References\n\n- Orla (1950). Bridges.\n\n## Later\n\nIt closed.",
    )
    assert reading.paragraphs == [
        *("Halden Bridge", PAINTED, "Tolls", "Carts pay 2d & more.", "Walkers go free."),
        *("Later", "It closed."),
    ]
    assert reading.headings == ["Halden Bridge", "Tolls", "Later"]
    assert reading.skipped == {"code block": 1, "table": 1, "note": 1, "reference list": 1}


def test_a_title_in_front_matter_is_a_heading():
    assert read("a.md", f"---\ntitle: 'Halden'\n---\n{PAINTED}").headings == ["Halden"]


def test_prose_about_references_is_kept():
    prose = (
        "A reference names an object that exists already, and it cannot be made to name another."
    )
    assert read("a.md", f"# References\n\n{prose}").paragraphs == ["References", prose]


def test_html():
    reading = read(
        "a.html",
        """<?xml version="1.0" encoding="utf-8"?><title>Site</title><style>p {}</style>
        <body class="sidebar"><header>Welcome to the site.</header><nav>Go home.</nav>
        <div class="cookie-banner">We use cookies.</div><ul><li><a href="/">All bridges</a></ul>
        <h1><a href="#top">Halden Bridge</a><a class="headerlink">¶</a></h1>
        <p>It was re<b>painted</b><sup><a href="#n">1</a></sup> in<br>1998.<!-- sure? -->
        <p hidden>Draft.<p>Its deck has 40&nbsp;m<sup>2</sup>.<script>track()</script> It’s iron.
        <pre>x = 1</pre><table><tr><th>Year<tr><td>1998</table>One line.<br><br>Another.
        <ol class="references"><li>Orla, Bridges.</ol><footer>All rights reserved.</footer>""",
    )
    assert reading.paragraphs == [
        *("Halden Bridge", PAINTED, "Its deck has 40 m². It’s iron.", "One line.", "Another.")
    ]
    assert reading.headings == ["Halden Bridge"]
    assert reading.skipped == {"code block": 1, "table": 1, "reference list": 1}


@pytest.mark.parametrize(
    "page",
    [
        f"<title>Halden</title><p>Buy now.</p><main>{PAINTED}</main>Share this.",
        f"<table><tr><td><h2>Halden</h2>{PAINTED}</table>",
    ],
)
def test_the_content_of_a_page_is_found(page):
    reading = read("a.htm", page)
    assert (reading.paragraphs, reading.headings) == (["Halden", PAINTED], ["Halden"])


def tracked_change(document):
    document.add_paragraph("It was repainted in ")._p.extend(
        parse_xml(xml.replace(">", f" {nsdecls('w')}>", 1))
        for xml in (
            "<w:del><w:r><w:delText>1997</w:delText></w:r></w:del>",
            "<w:ins><w:r><w:t>1998.</w:t></w:r></w:ins>",
        )
    )


def table(document):
    document.add_table(1, 1).cell(0, 0).text = "A cell."


def code(document):
    document.add_paragraph().add_run("x = 1").font.name = "Consolas"


def bold_heading(document):
    document.add_paragraph().add_run("Tolls").bold = True
    document.sections[0].header.paragraphs[0].text = "The running header."


def test_docx():
    content = word_file(
        ("Halden Bridge", "Heading 1"),
        *(tracked_change, table, code, code, bold_heading, ""),
        ("Walkers go free.", "List Bullet"),
        ("Bibliography", "Heading 1"),
        "Orla (1950). Bridges.",
    )
    reading = read("a.docx", content)
    assert reading.paragraphs == ["Halden Bridge", PAINTED, "Tolls", "Walkers go free."]
    assert reading.headings == ["Halden Bridge", "Tolls"]
    assert reading.skipped == {"code block": 1, "table": 1, "reference list": 1}


def archive(content, name="word/document.xml"):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as packed:
        packed.writestr(name, content)
    return file.getvalue()


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.docx", b"words", "not readable as DOCX"),
        ("a.docx", archive("<w/>"), "not readable as DOCX"),
        ("a.docx", archive("<w/>", "[Content_Types].xml"), "not readable as DOCX"),
        ("a.docx", b"\xd0\xcf\x11\xe0", "has a password or is an old .doc"),
        ("a.docx", archive(" " * 2_000_000), "unpacks to over"),
        ("a.html", "<div>" * 5000 + PAINTED, "nested too deeply"),
        ("a.md", ">" * 500 + PAINTED, "nested too deeply"),
        ("a.md", "# Halden\n\n    x = 1", "holds no prose, only a heading, 1 code block"),
        ("a.html", "<script>draw()</script>", "holds no text"),
        ("a.html", "", "holds no text"),
    ],
    ids=range(10),
)
def test_a_file_without_prose_is_named_with_the_reason(name, content, message, monkeypatch):
    monkeypatch.setattr("hf_scope.formats.files.MAX_UNPACKED", 1_000_000)
    (error,) = read(name, content).errors
    assert error.startswith(name) and message in error


@pytest.mark.parametrize(("paragraphs", "kept"), [(1, 0), (3, 3)])
def test_thanks_are_left_out_but_not_a_chapter_of_that_name(paragraphs, kept, tmp_path):
    thanks = "Grant 118 paid for it.\n\n" * paragraphs
    (tmp_path / "a.md").write_text(f"# Acknowledgements\n\n{thanks}# Bridge\n\n{PAINTED}")
    (document,) = read_documents("a.md")
    assert (document.text.count("Grant"), document.text.endswith(PAINTED)) == (kept, True)
