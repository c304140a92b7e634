"""Write a file or a folder whole, or not at all."""

import io
import json
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from hf_scope.formats.exports import FORMAT_VERSION

MANIFEST = ".hf-scope-export.json"
_SURROGATE = re.compile("[\ud800-\udfff]")
_LINE_SEPARATORS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}


def encodable(text: str) -> str:
    """Arrow and tokenizers refuse half a surrogate pair. Its replacement keeps the offsets."""
    return _SURROGATE.sub("\ufffd", text)


def to_json(value: Any) -> str:
    """On one line, even for `str.splitlines`."""
    text = json.dumps(value, ensure_ascii=False, default=str)
    return encodable(text).translate(_LINE_SEPARATORS)


def json_lines(rows: Iterable[Any]) -> Iterator[str]:
    return (to_json(row) + "\n" for row in rows)


def write_text(path: Path | None, pieces: Iterable[str]) -> None:
    """In UTF-8, with line ends as given. Without a path, to standard output."""
    if path is None:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8", newline="")
        sys.stdout.writelines(map(encodable, pieces))
        sys.stdout.flush()
        return
    with whole_file(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        file.writelines(map(encodable, pieces))


@contextmanager
def whole_file(path: Path) -> Iterator[Path]:
    """A draft, which takes the place of `path` if the block succeeds."""
    if path.exists() and not path.is_file():  # A pipe or a device must not be replaced.
        yield path
        return
    path = path.resolve()
    with _scratch(path.parent) as scratch:
        yield scratch / path.name
        (scratch / path.name).replace(path)


@contextmanager
def whole_folder(folder: Path) -> Iterator[Path]:
    """An empty draft, which takes the place of the export in `folder` if the block succeeds.

    A manifest lists what we wrote, so that the next export replaces that and nothing else.
    """
    with _scratch(folder if folder.is_dir() else folder.parent) as scratch:
        draft = scratch / "draft"
        draft.mkdir()
        yield draft
        names = sorted(f.relative_to(draft).as_posix() for f in draft.rglob("*") if f.is_file())
        if folder.exists():
            _move_in(draft, names, folder)
        else:
            _record(draft, names)
            draft.rename(folder)


def check_folder(folder: Path, names: Iterable[str]) -> None:
    """Refuse to write these files where they would replace someone else's."""
    if folder.exists() and not folder.is_dir():
        raise ValueError(f"{folder}: is a file, and this export is a folder")
    ours = exported_files(folder)
    for name in names:
        if name not in ours and (folder / name).exists():
            raise ValueError(
                f"{folder / name}: is not from an earlier export, so it is not replaced; "
                "move it, or choose another folder"
            )


def exported_files(folder: Path) -> list[str]:
    manifest = folder / MANIFEST
    if not manifest.is_file():
        return []
    try:
        names = json.loads(manifest.read_bytes())["files"]
        return [n for n in names if (folder / n).resolve().is_relative_to(folder.resolve())]
    except (ValueError, KeyError, TypeError):
        raise ValueError(f"{manifest}: is damaged; choose another folder") from None


def _move_in(draft: Path, names: list[str], folder: Path) -> None:
    """The old files go first, so that a kill cannot leave an old split beside a new one."""
    check_folder(folder, names)
    old = exported_files(folder)
    _record(folder, sorted({*old, *names}))
    for name in old:
        (folder / name).unlink(missing_ok=True)
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (draft / name).replace(folder / name)
    _record(folder, names)


def _record(folder: Path, names: list[str]) -> None:
    write_text(folder / MANIFEST, json_lines([{"format_version": FORMAT_VERSION, "files": names}]))


@contextmanager
def _scratch(parent: Path) -> Iterator[Path]:
    parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".hf-scope-draft-", dir=parent) as scratch:
        yield Path(scratch)
