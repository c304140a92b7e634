"""Read a file as text or JSON, with errors that name the place."""

import gzip
import json
import sys
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from charset_normalizer import from_bytes

STDIN = "-"


def file_kind(path: str | Path) -> str:
    """The lower-case suffix, looking past `.gz`."""
    return Path(str(path).lower().removesuffix(".gz")).suffix


def read_text(path: str | Path, encoding: str | None = None) -> str:
    """The decoded file, or standard input for "-", with its line ends untouched."""
    data = sys.stdin.buffer.read() if path == STDIN else Path(path).read_bytes()
    try:
        if str(path).lower().endswith(".gz"):
            data = gzip.decompress(data)
        if encoding:
            return data.decode(encoding)
    except (gzip.BadGzipFile, zlib.error, EOFError, UnicodeError) as error:
        raise ValueError(f"{path}: {error}") from None
    best = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    if best is None:
        raise ValueError(f"{path}: not text in UTF-8, UTF-16 or cp1252")
    return str(best)


def parse_json(text: str, where: str) -> Any:
    try:
        return json.loads(text, parse_constant=lambda _: None)  # NaN could not be written back.
    except RecursionError:
        raise ValueError(f"{where}: the JSON is nested too deeply") from None
    except ValueError as error:
        raise ValueError(f"{where}: not valid JSON ({error})") from None


def numbered_lines(text: str) -> Iterator[tuple[int, str]]:
    """The lines that are not blank. `splitlines` would also cut at U+2028 inside a string."""
    lines = text.split("\n" if "\n" in text else "\r")
    return ((number, line) for number, line in enumerate(lines, start=1) if line.strip())
