"""Read the pairs that a harvest saved, and check each."""

import codecs
import gzip
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from pathlib import Path
from types import NoneType
from typing import Any

from hf_scope.formats.files import STDIN, parse_json
from hf_scope.text.records import Pair, span_offsets

_FIELDS: dict[str, tuple[type, ...]] = {
    "id": (str,),
    "document_id": (str,),
    "passage_id": (str,),
    "source": (str, NoneType),
    "title": (str, NoneType),
    "page": (int, NoneType),
    "context": (str,),
    "question": (str,),
    "question_type": (str, NoneType),
    "answers": (dict,),
    "context_start": (int,),
    "scores": (dict,),
    "flags": (list,),
    "metadata": (dict,),
}


def _raise(error: Exception) -> None:
    raise error


def read_pairs(path: str | Path, on_error: Callable[[Exception], None] = _raise) -> Iterator[Pair]:
    """The pairs of a JSON Lines file, plain or gzipped, or of standard input for "-".

    A bad line's error goes to `on_error`, and reading goes on. A bad file's error is raised.
    """
    for number, line in enumerate(_lines(path), start=1):
        where = f"{path}, line {number}"
        try:
            if not (text := line.decode("utf-8-sig")).strip():
                continue
            pair = _pair(parse_json(text, where), where)
        except UnicodeError:
            on_error(ValueError(f"{where}: not UTF-8"))
        except ValueError as error:
            on_error(error)
        else:
            yield pair


def _lines(path: str | Path) -> Iterator[bytes]:
    opener: Any = gzip.open if str(path).lower().endswith(".gz") else open
    with nullcontext(sys.stdin.buffer) if str(path) == STDIN else opener(path, "rb") as file:
        try:
            first = file.readline()
            if first.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
                # As PowerShell's `>` saves it.
                yield from (first + file.read()).decode("utf-16").encode().split(b"\n")
                return
            yield first
            yield from file
        except (gzip.BadGzipFile, zlib.error, EOFError, UnicodeError) as error:
            raise ValueError(f"{path}: {error}") from None


def _pair(row: Any, where: str) -> Pair:
    if not isinstance(row, dict) or "format_version" not in row:
        raise ValueError(f"{where}: not a pair from 'hf-scope harvest': it has no format_version")
    if row["format_version"] != Pair.format_version:
        raise ValueError(
            f"{where}: format_version is {row['format_version']!r}, "
            f"and this hf-scope reads {Pair.format_version}"
        )
    for name, types in _FIELDS.items():
        if type(row.get(name)) not in types:
            found = "missing" if row.get(name) is None else type(row[name]).__name__
            raise ValueError(f"{where}: '{name}' is {found}; expected {types[0].__name__}")
    if unknown := row.keys() - _FIELDS.keys() - {"format_version"}:
        raise ValueError(f"{where}: unknown field '{min(unknown)}'; put your own in 'metadata'")
    if not row["question"].strip():
        raise ValueError(f"{where}: the question is empty")
    if not all(isinstance(flag, str) for flag in row["flags"]):
        raise ValueError(f"{where}: 'flags' must be texts")
    if not all(type(score) in (int, float, NoneType) for score in row["scores"].values()):
        raise ValueError(f"{where}: 'scores' must be numbers or null")
    _check_answers(row["answers"], row["context"], where)
    fields: dict[str, Any] = {name: row.get(name) for name in _FIELDS}
    return Pair(**fields)


def _check_answers(answers: dict[str, Any], context: str, where: str) -> None:
    texts, starts = answers.get("text"), answers.get("answer_start")
    if not (
        isinstance(texts, list)
        and isinstance(starts, list)
        and len(texts) == len(starts) > 0
        and all(isinstance(text, str) and text.strip() for text in texts)
        and all(type(start) is int for start in starts)
    ):
        raise ValueError(f"{where}: 'answers' needs lists 'text' and 'answer_start' of one length")
    spans = [
        {"text": text, "start": start, "end": start + len(text)}
        for text, start in zip(texts, starts, strict=True)
    ]
    span_offsets(spans, context, where)
