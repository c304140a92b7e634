"""CNN/DailyMail articles as sentences."""

from pathlib import Path
from typing import NamedTuple

from hf_scope.formats.documents import read_documents
from hf_scope.text.sentences import split_sentences


class Article(NamedTuple):
    sentences: list[str]
    highlights: str


def read_articles(data: Path, subset: str) -> list[Article]:
    path = data / "cnn_dailymail" / f"{subset}-subset.jsonl.gz"
    return [
        Article(
            [d.text[start:end] for start, end in split_sentences(d.text)], d.metadata["highlights"]
        )
        for d in read_documents(path, text_field="article")
    ]
