"""CNN/DailyMail articles as sentences or passages."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from hf_scope.formats.documents import read_documents
from hf_scope.text.passages import split_passages
from hf_scope.text.records import Document
from hf_scope.text.sentences import split_sentences


class Article(NamedTuple):
    sentences: list[str]
    highlights: str


def news_documents(data: Path, subset: str) -> Iterator[Document]:
    path = data / "cnn_dailymail" / f"{subset}-subset.jsonl.gz"
    return read_documents(path, text_field="article")


def read_articles(data: Path, subset: str) -> list[Article]:
    return [
        Article(
            [d.text[start:end] for start, end in split_sentences(d.text)], d.metadata["highlights"]
        )
        for d in news_documents(data, subset)
    ]


def news_passages(data: Path, subset: str) -> list[str]:
    return [p.text for d in news_documents(data, subset) for p in split_passages(d.text)]
