"""Turn folders and globs into a list of files."""

import glob
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from hf_scope.formats.files import STDIN

HUB = "hf://"
# Hidden files, Word's lock files, and what macOS adds to an archive.
_IGNORED = (".", "~$", "__MACOSX")

PathLike = str | os.PathLike[str]


def input_files(paths: PathLike | Iterable[PathLike]) -> list[str]:
    """What `read_documents` reads, in its order, each file once.

    "-", a Hub address and a name that matches nothing stay in the list as they are.
    """
    given = [paths] if isinstance(paths, str | os.PathLike) else paths
    files: dict[str, str] = {}
    for path in given:
        name = os.fspath(path)
        if name == STDIN or name.startswith(HUB):
            files[name] = name
            continue
        for file in _expand(name) or [Path(name)]:
            files.setdefault(os.path.realpath(file), file.as_posix())
    return list(files.values())


def _expand(name: str) -> list[Path]:
    if os.path.lexists(name):
        return list(_files_in(Path(name)))
    matches = map(Path, glob.glob(name, recursive=True))  # noqa: PTH207 (it may be absolute)
    wanted = (match for match in sorted(matches) if not match.name.startswith(_IGNORED[1:]))
    return [file for match in wanted for file in _files_in(match)]


def _files_in(path: Path) -> Iterator[Path]:
    """A folder that cannot be listed stands for itself, so that reading it names the fault."""
    if not path.is_dir() or not os.access(path, os.R_OK | os.X_OK):
        yield path
        return
    for entry in sorted(path.iterdir()):
        if entry.name.startswith(_IGNORED):
            continue
        if entry.is_symlink() and entry.is_dir():  # It could lead in a circle.
            yield entry
        elif entry.is_dir() or entry.is_file() or not entry.exists():
            yield from _files_in(entry)
