"""A Parquet folder with a data set card. Its first five columns are the Hub's SQuAD's."""

import json
from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any

from datasets import Dataset, DatasetDict, Features, List, Value

from hf_scope.formats.dataset_folder import write_dataset_folder
from hf_scope.formats.exports.output import to_json
from hf_scope.formats.exports.passages import by_passage, document_key
from hf_scope.text.records import Pair

_SCORES = ("extractor", "score_q", "score_w", "question_worthy", "agreement")
_TEXT = Value("string")
_COLUMNS = {
    **dict.fromkeys(("id", "title", "context", "question"), _TEXT),
    "answers": {"text": List(_TEXT), "answer_start": List(Value("int32"))},
    **dict.fromkeys(("source", "document_id", "passage_id", "question_type"), _TEXT),
    **dict.fromkeys(("page", "context_start", "format_version"), Value("int64")),
    "flags": List(_TEXT),
    "metadata": _TEXT,
}
_CARD = """\
# Question-answer pairs

Made by hf-scope {version}. Models chose the answers, wrote the questions and checked each against its
passage, so some questions will be wrong or unclear. The passages keep the licence of their sources.

| Split | Questions | Unanswerable | Passages | Documents |
| --- | --- | --- | --- | --- |
{sizes}

A document and its near-duplicates are in one split, and a repeated passage appears once.

| Column | Holds |
| --- | --- |
| `id`, `title`, `context`, `question`, `answers` | As in SQuAD. An unanswerable question has no answers |
| `source`, `document_id`, `passage_id`, `page`, `context_start` | Where the passage came from |
| `question_type`, `scores`, `flags` | What the models made of the pair |
| `metadata` | The input row's own fields, as a JSON string |
"""  # noqa: E501


def write_parquet(splits: Mapping[str, list[Pair]], folder: Path) -> None:
    named = (name for pairs in splits.values() for pair in pairs for name in pair.scores)
    scores = dict.fromkeys((*_SCORES, *named), Value("float64"))
    features = Features(_COLUMNS | {"scores": scores})
    tables = {
        name: Dataset.from_list([_row(pair, list(scores)) for pair in pairs], features)
        for name, pairs in splits.items()
    }
    sizes = "\n".join(_sizes(name, pairs) for name, pairs in splits.items())
    write_dataset_folder(
        DatasetDict(tables),
        folder,
        "default",
        _CARD.format(version=version("hf-scope"), sizes=sizes),
        task_categories=["question-answering"],
        annotations_creators=["machine-generated"],
    )


def _row(pair: Pair, scores: list[str]) -> Any:
    row = {name: getattr(pair, name) for name in _COLUMNS} | {
        "title": pair.title or pair.document_id,
        "metadata": to_json(pair.metadata),
        "scores": {name: pair.scores.get(name) for name in scores},
    }
    return json.loads(to_json(row))  # Mends the text that Arrow would refuse, at any depth.


def _sizes(name: str, pairs: list[Pair]) -> str:
    unanswerable = sum(not pair.answers["text"] for pair in pairs)
    counts = len(pairs), unanswerable, len(by_passage(pairs)), len(set(map(document_key, pairs)))
    return f"| {name} | {' | '.join(f'{count:,}' for count in counts)} |"
