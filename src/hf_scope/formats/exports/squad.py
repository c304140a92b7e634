"""SQuAD's JSON, 1.1 and 2.0. Keys that SQuAD lacks hold where each pair came from."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from hf_scope.formats.exports import FORMAT_VERSION
from hf_scope.formats.exports.output import json_lines
from hf_scope.formats.exports.passages import by_passage, document_key
from hf_scope.text.records import Pair


def squad_text(pairs: list[Pair], version_2: bool = False) -> Iterator[str]:
    """An article for each document."""
    documents = defaultdict(list)
    for pair in pairs:
        documents[document_key(pair)].append(pair)
    head = {"version": "v2.0" if version_2 else "1.1", "format_version": FORMAT_VERSION}
    return json_lines([head | {"data": [_article(own, version_2) for own in documents.values()]}])


def _article(pairs: list[Pair], version_2: bool) -> dict[str, Any]:
    first = pairs[0]
    paragraphs = [
        {
            "context": passage[0].context,
            "passage_id": passage[0].passage_id,
            "context_start": passage[0].context_start,
            "metadata": passage[0].metadata,
            "qas": [_question(pair, version_2) for pair in passage],
        }
        for passage in by_passage(pairs)
    ]
    return {
        "title": first.title or first.document_id,
        "source": first.source,
        "document_id": first.document_id,
        "paragraphs": paragraphs,
    }


def _question(pair: Pair, version_2: bool) -> dict[str, Any]:
    places = zip(pair.answers["text"], pair.answers["answer_start"], strict=True)
    answers = [{"text": text, "answer_start": start} for text, start in places]
    own = ("title", "page", "question_type", "scores", "flags")
    return (
        {"id": pair.id, "question": pair.question, "answers": answers}
        | ({"is_impossible": not answers} if version_2 else {})
        | {name: getattr(pair, name) for name in own}
    )
