"""Where a command's documents come from."""

import argparse
import codecs
import errno
import os
import re
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from tqdm import tqdm

from hf_scope_cli.streams import count, describe, tell

if TYPE_CHECKING:
    from hf_scope import Document

# A file with a million rows of one fault is named this often, and then only counted.
_MOST_ALIKE = 10
_ROW_FAULT = re.compile(r"(.*?), (?:line|row) \d+: (\D{0,30})")


def add_inputs(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "inputs",
        nargs="*",
        default=["-"],
        metavar="INPUT",
        help="files (text, Markdown, HTML, PDF, DOCX, CSV, TSV, JSON, JSON Lines, Parquet), "
        "folders, globs or hf://datasets/NAME; '-' or none for standard input",
    )
    add_reading(parser)


def add_reading(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--text-field", help="a row's text (default: text, context or content)")
    parser.add_argument("--encoding", type=encoding, help="default: UTF-8, UTF-16 or cp1252")


class Inputs:
    """The documents that a command names. Those that cannot be read are named and counted.

    `files` is listed at once, so that a glob cannot match what the command goes on to write.
    """

    def __init__(self, args: argparse.Namespace) -> None:
        if args.inputs == ["-"] and sys.stdin.isatty():
            raise ValueError("name a file or folder, or pipe text in")
        from hf_scope.formats.documents import input_files, read_documents

        self.files = input_files(args.inputs)
        _check_files(self.files, args)
        self.failures = 0
        self.skipped: Counter[str] = Counter()
        self._faults: Counter[tuple[str, ...]] = Counter()
        self._documents = read_documents(
            self.files,
            text_field=args.text_field,
            encoding=args.encoding,
            on_error=self.report,
            skipped=self.skipped,
        )

    def __iter__(self) -> Iterator["Document"]:
        from hf_scope.text.language import looks_foreign

        check_language = True
        for document in tqdm(self._documents, unit=" documents", leave=False, disable=None):
            if not document.text.strip():
                self.skipped["empty row"] += 1
                if self.skipped["empty row"] <= _MOST_ALIKE:
                    tell(f"{document.id}: holds no text")
            elif check_language and looks_foreign(document.text):
                tell(f"{document.id}: this does not look like English, and the models are English")
                check_language = False
            yield document

    def report(self, error: Exception) -> None:
        self.failures += 1
        message = describe(error)
        if fault := _ROW_FAULT.match(message):
            self._faults[fault.groups()] += 1
            if self._faults[fault.groups()] > _MOST_ALIKE:
                return
            if self._faults[fault.groups()] == _MOST_ALIKE:
                message += " (more rows of this file with this fault are only counted)"
        tell(f"hf-scope: {message}")

    def finish(self, summary: str) -> int:
        """Print the summary, and give the exit status."""
        if self.skipped:
            kinds = (count(number, kind) for kind, number in self.skipped.most_common())
            summary += f"; skipped: {', '.join(kinds)}"
        tell(summary + (f"; {count(self.failures, 'input')} not read" if self.failures else ""))
        return int(self.failures > 0)


def _check_files(files: list[str], args: argparse.Namespace) -> None:
    if not any(file == "-" or file.startswith("hf://") or Path(file).exists() for file in files):
        raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), ", ".join(args.inputs))
    output = getattr(args, "output", None)
    if output and os.path.realpath(output) in map(os.path.realpath, files):
        raise ValueError(f"{output}: would be read as input too; write it elsewhere")


def encoding(name: str) -> str:
    try:
        "".encode(name)  # Refuses codecs that make no text, such as base64.
        return codecs.lookup(name).name
    except LookupError:
        raise ValueError(name) from None
