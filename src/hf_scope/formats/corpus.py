"""The chunks of a harvest's input, saved beside its pairs so that a later export has them all."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from hf_scope.formats.files import parse_json
from hf_scope.text.headings import heading_above
from hf_scope.text.passages import split_passages
from hf_scope.text.records import Chunk, Document

CORPUS = "corpus.jsonl"


def chunks_of(document: Document) -> Iterator[Chunk]:
    """A row has its own id. A passage of a file has the `passage_id` of its pairs."""
    places = [(document.id, 0, len(document.text))]
    if not document.is_chunk:
        passages = enumerate(split_passages(document.text))
        places = [(f"{document.id}#{number}", p.start, p.end) for number, p in passages]
    headings = document.outline()
    for id, start, end in places:
        heading = heading_above(start, headings)
        yield Chunk(
            id=id,
            document_id=document.id,
            source=document.source,
            title=document.title or (heading and heading.title),
            page=document.page_at(start),
            start=start,
            text=document.text[start:end],
            metadata=document.metadata,
        )


def saving_corpus(documents: Iterable[Document], path: Path) -> Iterator[Document]:
    """Pass the documents on. Once the last has passed, `path` appears, with all their chunks."""
    partial = path.with_suffix(".partial")
    options: dict[str, Any] = {"encoding": "utf-8", "errors": "backslashreplace", "newline": "\n"}
    with partial.open("w", **options) as file:
        for document in documents:
            for chunk in chunks_of(document):
                file.write(json.dumps(vars(chunk), ensure_ascii=False) + "\n")
            yield document
    partial.replace(path)


class SavedCorpus:
    """Can be read any number of times, and is never held in memory."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def __iter__(self) -> Iterator[Chunk]:
        with self.path.open(encoding="utf-8", newline="\n") as lines:
            for number, line in enumerate(lines, start=1):
                yield Chunk(**parse_json(line, f"{self.path}, line {number}"))
