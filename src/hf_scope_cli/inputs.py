"""Where a command's documents come from."""

import argparse
import codecs
import errno
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from tqdm import tqdm

from hf_scope_cli.streams import count, describe, tell

if TYPE_CHECKING:
    from hf_scope import Document


def add_inputs(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "inputs",
        nargs="*",
        default=["-"],
        metavar="INPUT",
        help="text or JSON Lines files, or folders of them; '-' or none for standard input",
    )
    parser.add_argument("--text-field", help="a row's text (default: text, context or content)")
    parser.add_argument("--encoding", type=encoding, help="default: UTF-8, UTF-16 or cp1252")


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


def encoding(name: str) -> str:
    try:
        return codecs.lookup(name).name
    except LookupError:
        raise ValueError(name) from None
