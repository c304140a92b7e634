"""What makes a run resumable: the result of each unit of work, saved as it comes.

A resumed run does everything again from the first input, but takes saved results in place of
the models'. So whatever follows the models, in any format, comes out as in an unbroken run.
"""

import json
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, TypeVar

from hf_scope.text.batching import lookahead

FORMAT_VERSION = 1
JOURNAL = "journal.jsonl"

T = TypeVar("T")


class Journal:
    """A line of settings, then a line for each unit: a hash of its input, and its result."""

    def __init__(self, folder: Path, settings: dict[str, Any], resume: bool) -> None:
        """Only checks: nothing is written before `map` runs."""
        self._path = folder / JOURNAL
        self._settings = json.loads(json.dumps(settings, default=str))
        saved = next(self._entries(), None) if resume and self._path.exists() else None
        self._resumes = saved is not None
        self.reused = 0
        if saved is None:
            return
        if (version := saved[1].get("format_version")) != FORMAT_VERSION:
            raise ValueError(f"{self._path}: this hf-scope cannot resume format version {version}")
        before, now = saved[1]["settings"], self._settings
        if changed := sorted(name for name in before | now if before.get(name) != now.get(name)):
            changes = ", ".join(f"{name} (was {json.dumps(before.get(name))})" for name in changed)
            raise ValueError(f"cannot resume {folder}: changed since it began: {changes}")

    def map(
        self,
        work: Callable[[Iterable[T]], Iterable[Any]],
        key: Callable[[T], str],
        units: Iterable[T],
    ) -> Iterator[Any]:
        """The result of each unit: the saved ones, and then those of `work`."""
        units, intact = iter(units), 0
        for number, (intact, entry) in enumerate(self._entries() if self._resumes else ()):  # noqa: B007
            if number == 0:
                continue
            if (unit := next(units, None)) is None or key(unit) != entry["input"]:
                raise ValueError(
                    f"cannot resume {self._path.parent}: the input has changed since it began"
                )
            self.reused += 1
            yield entry["result"]
        with self._path.open("a", encoding="ascii", newline="\n", buffering=1) as file:
            file.truncate(intact)
            if not intact:
                header = {"format_version": FORMAT_VERSION, "settings": self._settings}
                file.write(json.dumps(header) + "\n")
            units, ahead = lookahead(units)
            for result, unit in zip(work(ahead), units, strict=True):
                file.write(json.dumps({"input": key(unit), "result": result}) + "\n")
                yield result

    def _entries(self) -> Iterator[tuple[int, dict[str, Any]]]:
        """Each with the offset of its end, up to a line that a crash left unfinished."""
        with self._path.open("rb") as file:
            for line in file:
                try:
                    entry = json.loads(line)
                except ValueError:
                    return
                if line.endswith(b"\n"):
                    yield file.tell(), entry
