"""A harvest's units of work: passages that carry all that they need of their document."""

import hashlib
import json
import pickle
import sqlite3
from bisect import bisect_right
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from typing import Any

from hf_scope.text.headings import Heading
from hf_scope.text.passages import split_passages
from hf_scope.text.records import Document


@dataclass(frozen=True)
class Piece:
    """`document` is cut down to the passage, which begins at `start` of the whole text."""

    passage_id: str
    start: int
    document: Document

    def key(self) -> str:
        return digest(repr(self))


def digest(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:16]


def pieces_of(document: Document) -> Iterator[Piece]:
    outline = document.outline()
    for number, passage in enumerate(split_passages(document.text)):
        start, end = passage.start, passage.end
        above, below = (bisect_right(outline, at, key=lambda h: h.start) for at in (start, end))
        own = replace(
            document,
            text=document.text[start:end],
            headings=tuple(
                Heading(h.start - start, h.end - start, h.title)
                for h in outline[max(above - 1, 0) : below]
            ),
            page_starts=tuple(page - start for page in document.page_starts if page < end),
        )
        yield Piece(f"{document.id}#{number}", start, own)


def in_order(documents: Iterable[Document]) -> Iterator[Piece]:
    return (piece for document in documents for piece in pieces_of(document))


def spread_out(documents: Iterable[Document], seed: int) -> Iterator[Piece]:
    """One passage of each document, then a second of each, and so on, in a seeded order.

    Documents wait in a temporary file, and only those that are reached are cut into passages.
    """
    waiting: deque[list[Piece]] = deque()
    with closing(sqlite3.connect("", check_same_thread=False)) as spool:
        spool.execute("CREATE TABLE documents (turn TEXT, document BLOB)")
        spool.execute("CREATE INDEX turns ON documents (turn)")
        rows = ((digest(seed, d.source, d.id), pickle.dumps(d)) for d in documents)
        spool.executemany("INSERT INTO documents VALUES (?, ?)", rows)
        for (stored,) in spool.execute("SELECT document FROM documents ORDER BY turn, rowid"):
            pieces = pieces_of(pickle.loads(stored))  # Written two lines above, by this process.
            waiting.append(sorted(pieces, key=lambda piece: digest(seed, piece.passage_id)))
            if waiting[-1]:
                yield waiting[-1].pop()
    while waiting:
        if rest := waiting.popleft():
            yield rest.pop()
            waiting.append(rest)
