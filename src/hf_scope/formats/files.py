"""Read a file as bytes, text or JSON, within limits, with errors that name the place."""

import codecs
import gzip
import io
import json
import re
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, AnyStr

from charset_normalizer import from_bytes

STDIN = "-"

MAX_RECORD = 32_000_000
MAX_WHOLE_FILE = 500_000_000
MAX_NESTING = 100
# An archive may unpack to the larger of these.
MAX_UNPACKED = 64_000_000
MAX_UNPACKED_RATIO = 200

_BLOCK = 1 << 17
_GZIP_MAGIC = b"\x1f\x8b"
_UNDECODED = re.compile("[\udc80-\udcff]")
_JSON = json.JSONDecoder(parse_constant=lambda _: None)  # NaN could not be written back.


def file_kind(path: str | Path) -> str:
    """The lower-case suffix, looking past `.gz`."""
    return Path(str(path).lower().removesuffix(".gz")).suffix


def check_unpacked(unpacked: int, packed: int, where: str | Path) -> None:
    if unpacked > max(MAX_UNPACKED, MAX_UNPACKED_RATIO * packed):
        raise ValueError(
            f"{where}: unpacks to over {MAX_UNPACKED:,} bytes and over {MAX_UNPACKED_RATIO} times "
            "its size, which is the limit"
        )


def byte_blocks(path: str | Path) -> Iterator[bytes]:
    """The file, or standard input for "-", as it arrives, and unpacked if it is gzipped."""
    file: Any
    with nullcontext(sys.stdin.buffer) if path == STDIN else Path(path).open("rb") as file:
        head = file.read(len(_GZIP_MAGIC))
        if head == _GZIP_MAGIC:
            yield from _unpack(_Rewound(head, file), path)
        elif head:
            yield head + file.read1(_BLOCK)
            yield from iter(partial(file.read1, _BLOCK), b"")


class _Rewound(io.RawIOBase):
    """A pipe cannot seek back over the bytes that showed it to be gzipped."""

    def __init__(self, head: bytes, file: io.BufferedIOBase) -> None:
        self.head, self.file, self.given = head, file, 0

    def read(self, size: int = -1) -> bytes:
        data, self.head = self.head or self.file.read(size), b""
        self.given += len(data)
        return data


def _unpack(packed: _Rewound, path: str | Path) -> Iterator[bytes]:
    try:
        with gzip.open(packed) as file:
            for block in iter(partial(file.read1, _BLOCK), b""):
                check_unpacked(file.tell(), packed.given, path)
                yield block
    except (gzip.BadGzipFile, zlib.error, EOFError) as error:
        raise ValueError(f"{path}: a damaged gzip file ({error})") from None


def text_blocks(path: str | Path, encoding: str | None = None) -> Iterator[str]:
    """The text piece by piece. Bytes that do not decode stay in it, for `check_decoded`."""
    blocks = byte_blocks(path)
    try:
        for number, text in enumerate(filter(None, _decode(blocks, encoding, path))):
            if number == 0 and text.count("\0") > 2 + len(text) // 10:
                raise ValueError(
                    f"{path}: not text, or UTF-16 without a byte-order mark; "
                    "name its encoding with --encoding"
                )
            yield text if number else text.removeprefix("\ufeff")
    except UnicodeError as error:
        raise ValueError(f"{path}: {error}") from None


def _decode(blocks: Iterator[bytes], encoding: str | None, path: str | Path) -> Iterator[str]:
    """ASCII says nothing about an encoding, so the sample starts at the first other block."""
    sample = b""
    while encoding is None:
        if not (sample := next(blocks, b"")):
            return
        if sample.isascii():
            yield sample.decode("ascii")
            continue
        while len(sample) < 2 * _BLOCK and (block := next(blocks, b"")):
            sample += block
        encoding = _encoding_of(sample if len(sample) < 2 * _BLOCK else _whole(sample), path)
    yield from codecs.iterdecode(chain([sample], blocks), encoding, errors="surrogateescape")


def _whole(sample: bytes) -> bytes:
    """Cut at an ASCII mark and at an even length, which splits no character of UTF-8 or UTF-16."""
    return sample[: (max(map(sample.rfind, b'\n "')) + 1) & ~1] or sample


def _encoding_of(sample: bytes, path: str | Path) -> str:
    best = from_bytes(sample, cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    if best is None:
        raise ValueError(
            f"{path}: not text in UTF-8, UTF-16 or cp1252; name its encoding with --encoding"
        )
    return best.encoding


def check_decoded(text: str, where: str | Path) -> str:
    if not text.isascii() and (found := _UNDECODED.search(text)):
        raise ValueError(
            f"{where}: the byte 0x{ord(found[0]) & 0xFF:02x} does not fit the file's encoding; "
            "name the right one with --encoding"
        )
    return text


def at_most(blocks: Iterable[AnyStr], limit: int, where: str | Path) -> Iterator[AnyStr]:
    size = 0
    for block in blocks:
        if (size := size + len(block)) > limit:
            unit = "characters" if isinstance(block, str) else "bytes"
            raise ValueError(f"{where}: over the limit of {limit:,} {unit}")
        yield block


def read_bytes(path: str | Path) -> bytes:
    return b"".join(at_most(byte_blocks(path), MAX_WHOLE_FILE, path))


def read_text(path: str | Path, encoding: str | None = None) -> str:
    """The decoded file, or standard input for "-", with its line ends untouched."""
    return check_decoded("".join(text_blocks(path, encoding)), path)


def split_lines(blocks: Iterable[str], where: str) -> Iterator[str]:
    """Lines with their ends. Of one over `MAX_RECORD`, nothing more is read, nor of its file."""
    pending: list[str] = []
    size = done = 0
    newlines = io.IncrementalNewlineDecoder(None, translate=False)  # Keeps CR LF in one block.
    for block in map(newlines.decode, blocks):
        lines = io.StringIO(block, newline="").readlines()
        if lines and size + len(lines[0]) > MAX_RECORD:
            raise ValueError(
                f"{where}, line {done + 1}: over the limit of {MAX_RECORD:,} characters; "
                "the rest of the file is not read"
            )
        rest = lines.pop() if lines and not block.endswith(("\n", "\r")) else ""
        if lines:
            lines[0] = "".join([*pending, lines[0]])
            pending, size, done = [], 0, done + len(lines)
            yield from lines
        pending.append(rest)
        size += len(rest)
    if last := "".join(pending) + newlines.decode("", final=True):
        yield last


def parse_json(text: str, where: str) -> Any:
    try:
        return _JSON.decode(text)
    except RecursionError:
        raise ValueError(f"{where}: the JSON is nested too deeply") from None
    except ValueError as error:
        raise ValueError(f"{where}: not valid JSON ({error})") from None


def numbered_lines(text: str) -> Iterator[tuple[int, str]]:
    """The lines that are not blank. `splitlines` would also cut at U+2028 inside a string."""
    lines = text.split("\n" if "\n" in text else "\r")
    return ((number, line) for number, line in enumerate(lines, start=1) if line.strip())
