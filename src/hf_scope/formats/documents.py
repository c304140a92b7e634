"""Read documents from files, folders, globs, standard input and data sets."""

import os
import re
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

from hf_scope.formats import files
from hf_scope.formats.readers.arrow_rows import dataset_rows, hub_rows, parquet_rows
from hf_scope.formats.readers.csv_rows import csv_rows
from hf_scope.formats.readers.docx import docx_blocks
from hf_scope.formats.readers.html import html_blocks
from hf_scope.formats.readers.json_rows import OBJECT_A_LINE, json_lines_rows, json_rows
from hf_scope.formats.readers.markdown import markdown_blocks
from hf_scope.formats.readers.paths import HUB, PathLike, input_files
from hf_scope.formats.readers.pdf import pdf_blocks
from hf_scope.formats.readers.prose import prose_document
from hf_scope.formats.readers.rows import TEXT_FIELDS, Row, row_document
from hf_scope.text.records import Document

__all__ = ["TEXT_FIELDS", "input_files", "read_documents", "row_document"]

_PLAIN = (".txt", ".text", ".rst", "")
_MARKUP = dict.fromkeys((".md", ".markdown"), markdown_blocks)
_MARKUP |= dict.fromkeys((".html", ".htm", ".xhtml"), html_blocks)
_BINARY = {".pdf": pdf_blocks, ".docx": docx_blocks}
_ROWS = (".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".parquet")
KINDS = (*_PLAIN, *_MARKUP, *_BINARY, *_ROWS)

_STARTS_AS_ROW = re.compile(r'\s*\{[ \t]*"')
_STARTS_AS_LIST = re.compile(r'\s*\[\s*\{\s*"')
_STARTS_AS_JSON = re.compile(r'\s*(\[\s*)?\{\s*"')

OnError = Callable[[Exception], None]
Result = Document | OSError | ValueError


def _raise(error: Exception) -> None:
    raise error


def read_documents(
    paths: PathLike | Iterable[Any],
    *,
    text_field: str | None = None,
    encoding: str | None = None,
    on_error: OnError = _raise,
    skipped: Counter[str] | None = None,
) -> Iterator[Document]:
    """A document for each file of prose and for each row, lazily; docs/inputs.md has the rules.

    Args:
        paths: Files, folders, globs, `hf://datasets/NAME`, or "-" for standard input.
            Or one `datasets.Dataset` or `IterableDataset`.
        text_field: The field that holds a row's text, if not `text`, `context` or `content`.
        encoding: Overrides the detection of UTF-8, UTF-16 and cp1252.
        on_error: Is given the error of each file or row that cannot be read, and reading goes on.
            By default the error is raised.
        skipped: Counts what is left out of the prose, such as tables and scanned pages.
    """
    reader = _Reader(text_field, encoding, Counter() if skipped is None else skipped)
    if _is_dataset(paths):
        results = reader.documents(dataset_rows(paths, "the data set", text_field), None)
    else:
        results = chain.from_iterable(map(reader.read, input_files(paths)))
    for result in results:
        if isinstance(result, Document):
            yield result
        else:
            on_error(result)


def _is_dataset(value: Any) -> bool:
    if (datasets := sys.modules.get("datasets")) is None:  # It takes a second to import.
        return False
    if isinstance(value, datasets.DatasetDict | datasets.IterableDatasetDict):
        raise ValueError(f"choose one split of the data set: {', '.join(value)}")
    return isinstance(value, datasets.Dataset | datasets.IterableDataset)


@dataclass(frozen=True)
class _Reader:
    text_field: str | None
    encoding: str | None
    skipped: Counter[str]

    def read(self, source: str) -> Iterator[Result]:
        try:
            results = self._read(source)
            yield next(results, ValueError(f"{source}: holds no text"))
            yield from results
        except (OSError, ValueError) as error:
            named = source in str(error) or getattr(error, "filename", None)
            yield error if named else ValueError(f"{source}: {error}")

    def documents(self, rows: Iterable[Row | ValueError], source: str | None) -> Iterator[Result]:
        """A data set's rows are counted from 0, as it does itself."""
        for row in rows:
            if isinstance(row, ValueError):
                yield row
                continue
            id = f"{source}:{row.number}" if source else str(row.number - 1)
            try:
                yield row_document(row.fields, id, source, row.where, self.text_field)
            except ValueError as error:
                yield error

    def _read(self, source: str) -> Iterator[Result]:
        if source.startswith(HUB):
            return self.documents(hub_rows(source, self.text_field), source)
        kind = _kind_of(source)
        if kind == ".parquet":
            return self.documents(parquet_rows(source, self.text_field), source)
        if kind not in _BINARY:
            return self._read_text(source, kind)
        left_out: Counter[str] = Counter()
        data = files.read_bytes(source)
        blocks = _BINARY[kind](data, source, left_out) if data else []
        return self._checked(prose_document(source, blocks, left_out), left_out)

    def _read_text(self, source: str, kind: str) -> Iterator[Result]:
        head, pieces = _peek(files.text_blocks(source, self.encoding), whole_row=kind == ".json")
        kind = _kind_by_content(head, kind)
        if kind in (".csv", ".tsv"):
            return self.documents(csv_rows(pieces, source, self.text_field), source)
        if kind == ".json":
            return self.documents(json_rows(pieces, source, self.text_field), source)
        if kind in (".jsonl", ".ndjson"):
            return self.documents(json_lines_rows(pieces, source), source)
        text = files.check_decoded("".join(files.at_most(pieces, files.MAX_RECORD, source)), source)
        left_out: Counter[str] = Counter()
        if kind in _PLAIN:
            return self._checked(Document(id=source, text=text, source=source), left_out)
        blocks = _MARKUP[kind](text, source, left_out)
        return self._checked(prose_document(source, blocks, left_out), left_out)

    def _checked(self, document: Document, left_out: Counter[str]) -> Iterator[Document]:
        self.skipped.update(+left_out)
        if len(document.text) > files.MAX_RECORD:
            raise ValueError(f"{document.id}: over the limit of {files.MAX_RECORD:,} characters")
        found = ["a heading"] if document.text.strip() else []
        if found and (document.id == files.STDIN or _has_body(document)):
            return iter([document])
        found += [f"{n:,} {kind}{'s' * (n > 1)}" for kind, n in (+left_out).items()]
        cause = f"holds no prose, only {', '.join(found)}" if found else "holds no text"
        raise ValueError(f"{document.id}: {cause}")


def _kind_of(source: str) -> str:
    path = Path(source)
    if source != files.STDIN and path.is_dir():
        os.scandir(path).close()
        cause = "a link to a folder; name it to have it read"
        is_link = path.is_symlink() and any(path.iterdir())
        raise ValueError(f"{source}: {cause if is_link else 'a folder without files'}")
    if (kind := files.file_kind(source)) not in KINDS:
        path.stat()
        known = " ".join(filter(None, KINDS))
        raise ValueError(f"{source}: cannot read {kind} files, only {known}")
    return kind


def _peek(pieces: Iterator[str], whole_row: bool) -> tuple[str, Iterator[str]]:
    """Enough of the start to tell the kind by, and all the pieces again."""
    head = ""
    while (
        len(head) < (1_000_000 if whole_row else 12) and (piece := next(pieces, None)) is not None
    ):
        head += piece
    return head, chain([head], pieces)


def _kind_by_content(head: str, kind: str) -> str:
    if kind == ".json":
        return ".jsonl" if OBJECT_A_LINE.match(head) else kind
    if kind in (".jsonl", ".ndjson") and _STARTS_AS_LIST.match(head):
        return ".json"
    if kind == "" and _STARTS_AS_JSON.match(head):
        return ".jsonl" if _STARTS_AS_ROW.match(head) else ".json"
    return kind


def _has_body(document: Document) -> bool:
    """Whether any text lies outside the headings. Plain text has guessed ones: trust only one."""
    headings = document.outline()
    if document.headings is None and len(headings) > 1:
        return True
    ends = [0, *(heading.end for heading in headings)]
    starts = [*(heading.start for heading in headings), len(document.text)]
    return any(document.text[end:start].strip() for end, start in zip(ends, starts, strict=True))
