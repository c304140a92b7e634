"""A Gradio page: paste a text or give a file, choose among its pairs, and download those."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from hashlib import sha256
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hf_scope.backends.extras import import_extra
from hf_scope.formats.documents import read_documents
from hf_scope.formats.exports.output import encodable, json_lines, write_text
from hf_scope.report.pages import pairs_fragment
from hf_scope.text.cleaning import one_line
from hf_scope.text.language import looks_foreign
from hf_scope.text.records import Document, Pair

if TYPE_CHECKING:
    import gradio as gr
else:
    gr = import_extra("gradio", "demo")

Harvest = Callable[[Iterable[Document]], Iterator[Pair]]
Rows = list[dict[str, Any]]  # Pairs as Gradio can hold them: it cannot hash a `Pair`.
MAX_FILE_SIZE = "100mb"
_CSS = "#keep .wrap { flex-direction: column; align-items: stretch; }"


def launch(harvest: Harvest, port: int | None, downloads: Path) -> tuple[Any, str]:
    """Serve the page to this machine alone. Gives the running app and its address."""
    app = _build(harvest, downloads)
    _, url, _ = app.launch(
        server_name="127.0.0.1",
        server_port=port,
        share=False,
        ssr_mode=False,
        mcp_server=False,
        enable_monitoring=False,
        prevent_thread_lock=True,
        quiet=True,
        max_file_size=MAX_FILE_SIZE,
        footer_links=[],
        # The default theme takes its fonts from Google.
        theme=gr.themes.Base(font=["system-ui", "sans-serif"], font_mono=["monospace"]),
        css=_CSS,
    )
    return app, url


def _build(harvest: Harvest, downloads: Path) -> Any:
    with gr.Blocks(title="hf-scope", analytics_enabled=False) as app:
        found, unticked = gr.State([]), gr.State([])
        gr.Markdown("# hf-scope\nTurn a text into questions and answers.")
        with gr.Row(equal_height=True):
            text = gr.Textbox(label="Paste a text", lines=6, max_lines=12, scale=3)
            file = gr.File(label="Or give a file", scale=1, height=190)
        with gr.Row():
            start, stop = gr.Button("Make questions", variant="primary"), gr.Button("Stop")
        status = gr.HTML(elem_id="status")
        least = gr.Slider(0, 1, 0, step=0.01, label="Threshold", info="The least span score")
        page = gr.HTML(elem_id="pairs", apply_default_css=False)
        keep = gr.CheckboxGroup(
            label="Untick a pair to drop it", elem_id="keep", visible=False, interactive=True
        )
        download = gr.DownloadButton("Download", visible=False)

        def run(text: str, file: str | None) -> Iterator[tuple[Rows, str]]:
            for pairs, message in _progress(harvest, text, file):
                yield [pair.to_dict() for pair in pairs], f"<p>{escape(encodable(message))}</p>"

        running = start.click(run, [text, file], [found, status], show_progress="hidden")
        stop.click(lambda: "<p>Stopped.</p>", None, status, cancels=[running])
        keep.select(_toggle, unticked, unticked, trigger_mode="multiple")
        choice, changes = [found, least, unticked], [found.change, least.change]
        quietly: dict[str, Any] = {"trigger_mode": "always_last", "show_progress": "hidden"}
        gr.on(changes, _show, choice, [page, keep], **quietly)
        gr.on([*changes, unticked.change], partial(_offer, downloads), choice, download, **quietly)
    return app


def _toggle(unticked: list[str], event: gr.SelectData) -> list[str]:
    others = [id for id in unticked if id != event.value]
    return others if event.selected else [*others, event.value]


def _show(rows: Rows, least: float, unticked: list[str]) -> tuple[str, Any]:
    shown = _above(rows, least)
    choices = [(one_line(f"{p.question} — {p.answers['text'][0]}"), p.id) for p in shown]
    ticked = [pair.id for pair in shown if pair.id not in unticked]
    return pairs_fragment(shown), gr.update(choices=choices, value=ticked, visible=bool(shown))


def _offer(downloads: Path, rows: Rows, least: float, unticked: list[str]) -> Any:
    """The file is named by its content, so that two open pages cannot overwrite each other's."""
    kept = [pair.to_dict() for pair in _above(rows, least) if pair.id not in unticked]
    text = "".join(json_lines(kept))
    path = downloads / sha256(text.encode()).hexdigest()[:16] / "pairs.jsonl"
    write_text(path, [text])
    label = f"Download {len(kept)} of {len(rows)} as JSON Lines"
    return gr.update(value=str(path), label=label, visible=bool(rows), interactive=bool(kept))


def _above(rows: Rows, least: float | None) -> list[Pair]:
    return [Pair(**row) for row in rows if (row["scores"]["extractor"] or 0) >= (least or 0)]


def _progress(harvest: Harvest, text: str, file: str | None) -> Iterator[tuple[list[Pair], str]]:
    """The pairs so far with a line on how it is going, at each pair."""
    notes: list[str] = []
    pairs: list[Pair] = []
    if not file and not text.strip():
        yield [], "Paste a text or give a file first."
        return
    yield [], "Reading…"
    try:
        for pair in harvest(_documents(text, file, notes)):
            pairs.append(pair)
            yield pairs.copy(), f"Working: {len(pairs)} so far…"
    except (OSError, ValueError, ImportError) as error:
        notes.append(str(error))
    yield pairs, " ".join([f"Done: {len(pairs)} pair{'' if len(pairs) == 1 else 's'}.", *notes])


def _documents(text: str, file: str | None, notes: list[str]) -> Iterator[Document]:
    """The pasted text, then the file's documents, cited by its name and not by the upload's."""
    folder = f"{Path(file).parent.as_posix()}/" if file else ""

    def report(error: Exception) -> None:
        notes.append(f"Not read: {str(error).replace(folder, '')}.")

    pasted = [Document(id="pasted text", text=text)] if text.strip() else []
    warning = "This does not look like English, and the models are English."
    skipped: Counter[str] = Counter()
    given = read_documents(file, on_error=report, skipped=skipped) if file else ()
    for documents in (pasted, given):
        for document in documents:
            if warning not in notes and looks_foreign(document.text):
                notes.append(warning)
            source = document.source and document.source.removeprefix(folder)
            yield replace(document, id=document.id.removeprefix(folder), source=source)
    notes += [f"Skipped ({what}): {number}." for what, number in skipped.items()]
