"""Where a command's results and messages go."""

import argparse
import errno
import io
import json
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

from tqdm import tqdm


def describe(error: BaseException) -> str:
    """On one line."""
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    return " ".join(str(error).split())


def tell(message: str) -> None:
    tqdm.write(message, file=sys.stderr)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def causes(counts: Counter[str]) -> str:
    return ", ".join(f"{number:,} {cause}" for cause, number in (+counts).most_common()) or "none"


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
def open_output(path: Path | None, continued: bool = False) -> Iterator[TextIO]:
    """UTF-8 in any locale. A lone surrogate is written as `\\ud835`, which is also its JSON.

    A `continued` file must hold the beginning of what is written, and gets only the rest.
    """
    options: dict[str, Any] = {"encoding": "utf-8", "errors": "backslashreplace", "newline": "\n"}
    if path is None:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(line_buffering=True, **options)
        yield sys.stdout
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    raw = _Continued(path) if continued else io.FileIO(path, "w")
    try:
        with io.TextIOWrapper(io.BufferedWriter(raw), line_buffering=True, **options) as file:
            yield file
            file.flush()
            if isinstance(raw, _Continued):
                raw.check_end()
    except OSError as error:
        if error.errno == errno.ENOSPC:
            error.filename = error.filename or str(path)
        raise


class _Continued(io.FileIO):
    def __init__(self, path: Path) -> None:
        super().__init__(path, "a+")
        self.seek(0)

    def write(self, data: Any) -> int:
        if not (present := self.read(len(data))):
            return super().write(data)
        if present != data[: len(present)]:
            self.seek(-len(present), io.SEEK_CUR)
            raise self._refusal()
        return len(present)

    def check_end(self) -> None:
        if self.read(1):
            raise self._refusal()

    def _refusal(self) -> ValueError:
        return ValueError(
            f"cannot resume {self.name}: it or the input has changed since the run began; "
            "move it away, and --resume writes it anew"
        )


def wants_text(args: argparse.Namespace, output: TextIO) -> bool:
    return bool(args.format == "text" or (args.format is None and output.isatty()))


def json_line(value: Any) -> str:
    """Also escapes the separators at which `str.splitlines` would cut the line."""
    line = json.dumps(value, ensure_ascii=False)
    return line.translate({code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}) + "\n"
