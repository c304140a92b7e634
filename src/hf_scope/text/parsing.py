"""spaCy's analysis of passages, as plain arrays."""

import hashlib
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import ThreadpoolController

from hf_scope.text.batching import batched
from hf_scope.text.cleaning import PARAGRAPH_BREAK
from hf_scope.text.parser_model import DEFAULT_PARSER, locate_parser

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

# One record a word. `start` and `end` count characters of the passage; `head` is a word's index.
# `entity` and `chunk` number the passage's entities and noun chunks from 1; 0 is outside them.
WORD = np.dtype(
    [(name, "<i4") for name in ("start", "end", "head", "sentence", "entity", "chunk")]
    + [(name, "S12") for name in ("pos", "tag", "dependency", "entity_type")]
)
Words = NDArray[np.void]
_BATCH_SIZE = 8


@cache
def load_parser(name: str = DEFAULT_PARSER) -> "Language":
    import spacy
    from thinc.api import NumpyOps

    nlp = spacy.load(locate_parser(name), exclude=["lemmatizer", "senter"])
    for _, component in nlp.pipeline:
        for layer in component.model.walk() if hasattr(component, "model") else ():
            if type(layer.ops) is NumpyOps:
                layer.ops = NumpyOps(use_blis=False)  # NumPy's own BLAS is up to 4 times as fast.
    return nlp


def parse(texts: Sequence[str], parser: str = DEFAULT_PARSER) -> Iterator[Words]:
    """The words of each cleaned passage, lazily."""
    nlp = load_parser(parser)
    for batch in batched(texts, _BATCH_SIZE):
        # The matrices are small, and the other cores are the encoder's.
        with _thread_pools().limit(limits=1, user_api="blas"):
            docs = list(nlp.pipe(_tokenize(nlp, text) for text in batch))
        yield from map(_words, docs)


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController().select(internal_api="openblas")


def parse_cached(texts: Sequence[str], parser: str, path: str | Path) -> list[Words]:
    """`parse`, keeping the results in an SQLite file for later runs on the same texts."""
    salt = f"{parser} {load_parser(parser).meta['version']} {WORD.descr}"
    keys = [hashlib.sha256(f"{salt} {text}".encode()).digest() for text in texts]
    with closing(sqlite3.connect(path, timeout=600)) as store:
        store.execute("CREATE TABLE IF NOT EXISTS parses (key BLOB PRIMARY KEY, words BLOB)")
        query = "SELECT key, words FROM parses WHERE key = ?"
        found = dict(row for key in keys for row in store.execute(query, (key,)))
        missing = {key: text for key, text in zip(keys, texts, strict=True) if key not in found}
        parsed = parse(list(missing.values()), parser)
        new = {key: words.tobytes() for key, words in zip(missing, parsed, strict=True)}
        with store:
            store.executemany("INSERT OR REPLACE INTO parses VALUES (?, ?)", new.items())
    found |= new
    return [np.frombuffer(found[key], dtype=WORD) for key in keys]


def _tokenize(nlp: "Language", text: str) -> "Doc":
    doc = nlp.make_doc(text.replace(PARAGRAPH_BREAK, " "))
    if PARAGRAPH_BREAK in text:
        for word in doc[1:]:
            if text[word.idx - 1] == PARAGRAPH_BREAK:
                word.is_sent_start = True
    return doc


def _words(doc: "Doc") -> Words:
    labels = ((w.pos_, w.tag_, w.dep_, w.ent_type_) for w in doc)
    words = np.array(
        [
            (w.idx, w.idx + len(w), w.head.i, 0, 0, 0, *(name.encode() for name in names))
            for w, names in zip(doc, labels, strict=True)
        ],
        dtype=WORD,
    )
    for number, sentence in enumerate(doc.sents):
        words["sentence"][sentence.start : sentence.end] = number
    chunks = doc.noun_chunks if doc.noun_chunks_iterator else ()
    for field, groups in (("entity", doc.ents), ("chunk", chunks)):
        for number, group in enumerate(groups, start=1):
            words[field][group.start : group.end] = number
    return words
