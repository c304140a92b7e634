"""Read a QA data set without trusting it: a row that makes no sense is noted and passed over."""

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any

from hf_scope.audit.examples import Example, Finding, Label, Row, checked, read_labels
from hf_scope.formats.files import file_kind, numbered_lines, parse_json, read_text
from hf_scope.text.records import Pair

DatasetLike = str | PathLike[str] | Iterable[Mapping[str, Any] | Pair]


class Unparsed(str):
    """A line that is not JSON, kept so that a repaired copy loses nothing."""


@dataclass
class Source:
    """`tree` is all that the file holds; `storage` is "json", "lines", "parquet" or "memory"."""

    name: str
    storage: str
    tree: Any = field(default_factory=list)
    examples: list[Example] = field(default_factory=list)
    malformed: list[Finding] = field(default_factory=list)

    @contextmanager
    def noting(self, where: str, node: Any) -> Iterator[None]:
        try:
            yield
        except (KeyError, TypeError, ValueError) as error:
            cause = f"{error} is missing" if isinstance(error, KeyError) else str(error)
            name = _own_id(node) if isinstance(node, dict) else ""
            cause = cause.removeprefix(f"{where}: ")
            self.malformed.append({"id": name or where, "where": where, "cause": cause})


def read_source(dataset: DatasetLike | Source) -> Source:
    """A file in SQuAD's, MRQA's or the flat layout, or flat rows. Refuses one with no question."""
    if isinstance(dataset, Source):
        return dataset
    if isinstance(dataset, Mapping):
        raise ValueError(f"give one split or a list of rows, not a mapping of {list(dataset)}")
    if isinstance(dataset, str | PathLike):
        source = _read_file(str(dataset))
    else:
        source = _read_tree(Source("rows", "memory", list(map(_plain_row, dataset))))
    if not source.examples:
        first = next((f" ({f['where']}: {f['cause']})" for f in source.malformed), "")
        raise ValueError(
            f"{source.name}: holds no question in SQuAD's, MRQA's or the flat layout{first}"
        )
    return source


def _plain_row(row: Any) -> Any:
    if isinstance(row, Pair):
        return row.to_dict()
    return dict(row) if isinstance(row, Mapping) else row


def _read_file(path: str) -> Source:
    if Path(path).is_dir():
        splits = sorted(Path(path).glob("data/*.parquet"))
        such_as = f", such as {splits[-1]}" if splits else ""
        raise ValueError(f"{path}: is a folder; name one JSON, JSON Lines or Parquet file{such_as}")
    if file_kind(path) == ".parquet":
        return _read_tree(Source(path, "parquet", _parquet_rows(path)))
    text = read_text(path)
    try:
        tree = parse_json(text, path)
    except ValueError:
        # `Dataset.to_json` writes lines, whatever the file is called.
        if file_kind(path) == ".json" and not _is_json(text.lstrip().partition("\n")[0]):
            raise
        return _read_lines(Source(path, "lines"), text)
    if isinstance(tree, list) or (isinstance(tree, dict) and "context" not in tree):
        return _read_tree(Source(path, "json", tree))
    return _read_lines(Source(path, "lines"), text)


def _is_json(text: str) -> bool:
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return False
    return True


def _parquet_rows(path: str) -> list[Row]:
    from pyarrow import ArrowException, parquet

    with Path(path).open("rb") as file:
        try:
            return list(parquet.read_table(file).to_pylist())
        except ArrowException as error:
            raise ValueError(f"{path}: not a Parquet file ({error})") from None


def _read_lines(source: Source, text: str) -> Source:
    for number, line in numbered_lines(text):
        where = f"line {number}"
        source.tree.append(Unparsed(line))
        with source.noting(where, None):
            source.tree[-1] = parse_json(line, where)
            _read_entry(source, source.tree[-1], where)
    return source


def _read_tree(source: Source) -> Source:
    with source.noting("top level", None):
        entries = source.tree["data"] if isinstance(source.tree, dict) else source.tree
        for number, entry in enumerate(checked(entries, list, "data")):
            is_article = isinstance(entry, dict) and "paragraphs" in entry
            _read_entry(source, entry, f"{'article' if is_article else 'row'} {number}")
    return source


def _read_entry(source: Source, entry: Any, where: str) -> None:
    """An article, a context with its questions, or a flat row."""
    with source.noting(where, entry):
        checked(entry, dict, "row")
        article = str(entry.get("document_id") or entry.get("title") or "")
        if "paragraphs" in entry:
            for number, paragraph in enumerate(checked(entry["paragraphs"], list, "paragraphs")):
                _read_paragraph(source, paragraph, f"{where}, paragraph {number}", article)
        elif "qas" in entry:
            _read_paragraph(source, entry, where, article)
        elif entry.keys() != {"header"}:
            source.examples.append(_example(entry, entry, where, article))


def _read_paragraph(source: Source, paragraph: Any, where: str, article: str) -> None:
    with source.noting(where, paragraph):
        questions = checked(checked(paragraph, dict, "paragraph")["qas"], list, "qas")
        for number, node in enumerate(questions):
            with source.noting(place := f"{where}, question {number}", node):
                node = checked(node, dict, "question")
                source.examples.append(_example(node, paragraph, place, article))


def _example(node: Row, parent: Row, where: str, article: str) -> Example:
    context = checked(parent["context"], str, "context")
    question = "" if node["question"] is None else checked(node["question"], str, "question")
    labels = _mrqa_labels(node) if "detected_answers" in node else read_labels(node["answers"])
    return Example(where, _own_id(node), article, context, question, tuple(labels), node, parent)


def _own_id(node: Row) -> str:
    given = node.get("qid", node.get("id"))
    return "" if given is None else str(given)


def _mrqa_labels(node: Row) -> Iterator[Label]:
    """MRQA's ends are inclusive."""
    for answer in checked(node["detected_answers"], list, "detected_answers"):
        text = checked(checked(answer, dict, "answer")["text"], str, "text")
        for span in checked(answer["char_spans"], list, "char_spans"):
            if not (isinstance(span, list) and [type(end) for end in span] == [int, int]):
                raise TypeError(f"'char_spans' holds {span!r}, not two whole numbers")
            yield Label(text, span[0], span[1] + 1)
