"""A study's folder of readers. Each is known by a hash of its recipe, seed and rows, so a study
goes on where it stopped, studies share readers, and changed data is never mistaken for old."""

import hashlib
import json
import logging
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from filelock import FileLock

from hf_scope.audit.examples import Row
from hf_scope.audit.scoring import Score
from hf_scope.audit.studies.readers import StudyReader

logger = logging.getLogger(__name__)

FORMAT_VERSION = 1


class Workshop:
    def __init__(self, folder: Path, reader: StudyReader) -> None:
        self.root, self.reader = folder / "readers", reader

    def folder(self, rows: Sequence[Row], seed: int, *more: Any) -> Path:
        key = digest([FORMAT_VERSION, asdict(self.reader.recipe), seed, *more], rows)
        (self.root / key).mkdir(parents=True, exist_ok=True)
        return self.root / key

    def scores(
        self,
        name: str,
        train: Sequence[Row],
        seed: int,
        tests: Mapping[str, Sequence[Row]],
        keep: bool = False,
    ) -> dict[str, list[Score]]:
        """Each test's scores, for a reader trained on `train`. Its weights stay only if `keep`."""
        folder = self.folder(train, seed)
        paths = {test: folder / f"scores-{digest([], rows)}.json" for test, rows in tests.items()}
        with FileLock(folder / "lock"):  # Studies that run at once may want the same reader.
            if untested := [test for test, path in paths.items() if not path.exists()]:
                logger.info("Reader: %s, %d questions, seed %d", name, len(train), seed)
                model = self._model(folder, train, seed)
                for test in untested:
                    write_json(paths[test], {"scores": self.reader.score(model, tests[test])})
                del model  # Its weights are mapped from the file.
                if not keep:
                    shutil.rmtree(folder / "model")
        return {
            test: [(exact, f1) for exact, f1 in json.loads(path.read_bytes())["scores"]]
            for test, path in paths.items()
        }

    def _model(self, folder: Path, train: Sequence[Row], seed: int) -> Any:
        if not (folder / "model").exists():
            model = self.reader.train(train, seed, folder / "checkpoints")
            for part in (model, self.reader.tokenizer):
                part.save_pretrained(folder / "partial")
            (folder / "partial").rename(folder / "model")
            shutil.rmtree(folder / "checkpoints")
        return self.reader.load(folder / "model")


def digest(settings: list[Any], rows: Sequence[Row]) -> str:
    hashed = hashlib.sha256(json.dumps(settings).encode())
    for row in rows:
        hashed.update(json.dumps([row["question"], row["context"], row["answers"]]).encode())
    return hashed.hexdigest()[:16]


def write_json(path: Path, content: dict[str, Any]) -> None:
    """The file appears whole or not at all."""
    partial = path.with_suffix(".partial")
    partial.write_text(json.dumps({"format_version": FORMAT_VERSION, **content}) + "\n", "utf-8")
    partial.replace(path)
