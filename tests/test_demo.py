import argparse
import os
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

import hf_scope
from hf_scope.formats.pairs import read_pairs
from hf_scope_cli import demo
from support.servers import browser_page
from test_exports import pair

TEXT = "Orla founded the <b>mill</b> in 1910 for ${1+1} {{crowns}}."
SCORES = {"Orla": 0.2, "<b>mill</b>": 0.6, "1910": 0.9}


def harvest(documents):
    for d in documents:
        for answer, score in SCORES.items():
            own = {"document_id": d.id, "source": d.source, "scores": {"extractor": score}}
            yield pair(d.text, answer, f"What of <i>{score}</i>?", **own)


def run_demo(monkeypatch, capsys, visit):
    """Runs the command, has `visit(url)` use the page, then presses Ctrl+C."""

    class Clock:
        @staticmethod
        def sleep(seconds):
            visit(capsys.readouterr().err.split("Open ")[1].split()[0])
            raise KeyboardInterrupt

    monkeypatch.setattr(demo, "time", Clock)
    monkeypatch.setattr(hf_scope, "Harvester", lambda **settings: harvest)
    for name in ("GRADIO_TEMP_DIR", "GRADIO_ANALYTICS_ENABLED"):
        monkeypatch.setenv(name, "")
    parser = argparse.ArgumentParser()
    demo.add_arguments(parser)
    return demo.run(parser.parse_args([]))


def test_the_demo_in_chromium(monkeypatch, capsys, tmp_path):
    monkeypatch.setenv("GRADIO_SERVER_NAME", "localhost")  # The demo must not heed this.
    expect.set_options(timeout=30_000)

    def download(page, label):
        with page.expect_download() as started:
            page.get_by_role("button", name=label).click()
        return list(read_pairs(started.value.path()))

    def paste_and_choose(page):
        page.get_by_label("Paste a text").fill(TEXT)
        page.get_by_role("button", name="Make questions").click()
        expect(page.locator("#status")).to_contain_text("Done: 3 pairs.")
        expect(page.locator("#pairs mark")).to_have_text(list(SCORES))
        expect(page.locator("#pairs .text")).to_have_text(TEXT)
        page.get_by_label("What of <i>0.9</i>?").uncheck()
        expect(page.get_by_role("button", name="Download 2 of 3")).to_be_visible()
        page.get_by_label("range slider for Threshold").fill("0.5")
        expect(page.locator("#pairs mark")).to_have_text(["<b>mill</b>", "1910"])
        assert [p.answers["text"] for p in download(page, "Download 1 of 3")] == [["<b>mill</b>"]]
        page.get_by_label("range slider for Threshold").fill("0")
        expect(page.get_by_role("button", name="Download 2 of 3")).to_be_visible()

    def give_a_file(page):
        rows = tmp_path / "rows.jsonl"
        rows.write_text(f'{{"text": "{TEXT}"}}\n{{"text": null}}\n')
        page.get_by_label("Paste a text").fill("")
        page.locator("input[type=file]").set_input_files(rows)
        expect(page.get_by_label("rows.jsonl").first).to_be_visible()
        page.get_by_role("button", name="Make questions").click()
        expect(page.locator("#status")).to_contain_text("Not read: rows.jsonl, line 2")
        origins = {(p.source, p.document_id) for p in download(page, "Download 3 of 3")}
        assert origins == {("rows.jsonl", "rows.jsonl:1")}

    def visit(url):
        assert url.startswith("http://127.0.0.1:")
        with browser_page() as page:
            page.goto(url)
            page.get_by_role("button", name="Make questions").click()
            expect(page.locator("#status")).to_contain_text("Paste a text or give a file first.")
            assert page.evaluate("gradio_config.analytics_enabled") is False
            paste_and_choose(page)
            give_a_file(page)
            assert page.elsewhere == []

    assert run_demo(monkeypatch, capsys, visit) == 0
    assert not Path(os.environ["GRADIO_TEMP_DIR"]).exists()


def test_a_missing_extra_is_named(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "gradio", None)
    monkeypatch.delitem(sys.modules, "hf_scope.report.demo", raising=False)
    with pytest.raises(ImportError, match="'demo' extra"):
        run_demo(monkeypatch, capsys, print)
