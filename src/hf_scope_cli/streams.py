"""Where a command's documents come from, and where its results and messages go."""

import argparse
import errno
import io
import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

from tqdm import tqdm

if TYPE_CHECKING:
    from hf_scope import Document


def describe(error: BaseException) -> str:
    """On one line."""
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    return " ".join(str(error).split())


def tell(message: str) -> None:
    tqdm.write(message, file=sys.stderr)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


class Inputs:
    """The documents that a command names. Those that cannot be read are named and counted."""

    def __init__(self, args: argparse.Namespace) -> None:
        paths = args.inputs
        if paths == ["-"] and sys.stdin.isatty():
            raise ValueError("name a file or folder, or pipe text in")
        if not any(path == "-" or Path(path).exists() for path in paths):
            raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), ", ".join(paths))
        from hf_scope import read_documents

        self.failures = 0
        self._check_language = True
        self._documents = read_documents(
            paths, text_field=args.text_field, encoding=args.encoding, on_error=self.report
        )

    def __iter__(self) -> Iterator["Document"]:
        from hf_scope.text.language import looks_foreign

        for document in tqdm(self._documents, unit=" documents", leave=False, disable=None):
            if not document.text.strip():
                tell(f"{document.id}: holds no text")
            elif self._check_language and looks_foreign(document.text):
                tell(f"{document.id}: this does not look like English, and the models are English")
                self._check_language = False
            yield document

    def report(self, error: Exception) -> None:
        self.failures += 1
        tell(f"hf-scope: {describe(error)}")

    def finish(self, summary: str) -> int:
        """Print the summary, and give the exit status."""
        tell(summary + (f"; {count(self.failures, 'input')} not read" if self.failures else ""))
        return int(self.failures > 0)


def check_output(path: Path | None, args: argparse.Namespace) -> None:
    if path is None:
        return
    for given in map(Path, getattr(args, "inputs", ())):
        if path.resolve().is_relative_to(given.resolve()):
            raise ValueError(f"{path}: would be read as input too; write it elsewhere")
    filled = any(path.iterdir()) if path.is_dir() else path.is_file() and path.stat().st_size
    if filled and not args.overwrite:
        raise FileExistsError(f"{path} exists: choose another name, or pass --overwrite")


@contextmanager
def open_output(path: Path | None) -> Iterator[TextIO]:
    """UTF-8 in any locale. A lone surrogate is written as `\\ud835`, which is also its JSON."""
    options: dict[str, Any] = {"encoding": "utf-8", "errors": "backslashreplace", "newline": "\n"}
    if path is None:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(line_buffering=True, **options)
        yield sys.stdout
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", buffering=1, **options) as file:
        yield file


def wants_text(args: argparse.Namespace, output: TextIO) -> bool:
    return bool(args.format == "text" or (args.format is None and output.isatty()))


def json_line(value: Any) -> str:
    """Also escapes the separators at which `str.splitlines` would cut the line."""
    line = json.dumps(value, ensure_ascii=False)
    return line.translate({code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}) + "\n"
