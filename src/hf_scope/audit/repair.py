"""Write a copy of a data set, in its own layout, with the certain repairs made."""

import gzip
import json
from bisect import bisect_right
from pathlib import Path
from typing import Any

from hf_scope.audit.examples import Example, Label, flat_answers
from hf_scope.audit.offsets import mended
from hf_scope.audit.sources import Source, Unparsed
from hf_scope.formats.files import file_kind


def check_target(source: Source, path: Path) -> None:
    if (file_kind(path) == ".parquet") != (source.storage == "parquet"):
        raise ValueError(
            f"{path}: a repaired copy keeps its format; end its name like {source.name}"
        )


def write_repaired(source: Source, path: Path) -> int:
    """Gives the number of answers repaired. All else stays as it is, faults included."""
    count = 0
    for example in source.examples:
        labels = [mended(label, example.context) or label for label in example.labels]
        if changed := sum(new != old for new, old in zip(labels, example.labels, strict=True)):
            _set_labels(example, labels)
            count += changed
    path.parent.mkdir(parents=True, exist_ok=True)
    if source.storage == "parquet":
        from pyarrow import Table, parquet

        parquet.write_table(Table.from_pylist(source.tree, parquet.read_schema(source.name)), path)
        return count
    values = source.tree if source.storage == "lines" else [source.tree]
    text = "".join(f"{v if isinstance(v, Unparsed) else json.dumps(v)}\n" for v in values)
    data = text.encode()
    path.write_bytes(gzip.compress(data, mtime=0) if path.suffix.lower() == ".gz" else data)
    return count


def _set_labels(example: Example, labels: list[Label]) -> None:
    node = example.node
    if "detected_answers" in node:
        node["detected_answers"] = _detected(labels, example.parent.get("context_tokens"))
    elif isinstance(node["answers"], dict):
        node["answers"].update(flat_answers(labels))
    else:
        for answer, label in zip(node["answers"], labels, strict=True):
            answer.update(text=label.text, answer_start=label.start)


def _detected(labels: list[Label], tokens: Any) -> list[dict[str, Any]]:
    """MRQA has an entry for each spelling, with inclusive ends, in characters and in tokens."""
    spans: dict[str, list[list[int]]] = {}
    for label in dict.fromkeys(labels):
        spans.setdefault(label.text, []).append([label.start, label.end - 1])
    entries: list[dict[str, Any]] = [{"text": t, "char_spans": own} for t, own in spans.items()]
    if starts := _token_starts(tokens):
        for entry in entries:
            entry["token_spans"] = [
                [max(bisect_right(starts, at) - 1, 0) for at in span]
                for span in entry["char_spans"]
            ]
    return entries


def _token_starts(tokens: Any) -> list[int]:
    try:
        return [int(start) for _, start in tokens]
    except (TypeError, ValueError):  # Copies of MRQA often leave the tokens out.
        return []
