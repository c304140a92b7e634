"""DROP's span answers, with a seeded test split taken out of train, as in the paper."""

import logging
import random
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import datasets

from hf_scope.formats.files import parse_json, read_text
from hf_scope.formats.qa_datasets import expecting, span_row

from .builder import Rows, SpanBuilder

logger = logging.getLogger(__name__)

HUB_ID = "ucinlp/drop"
SEED = 0
_FILES = {"train": "drop_dataset_train.json", "validation": "drop_dataset_dev.json"}

_Passage = tuple[str, str, list[str]]  # Its id, text and span answers.


class Drop(SpanBuilder):
    """DROP (Dua et al. 2019, CC BY-SA 4.0): the passages that have a span answer verbatim."""

    FILES = tuple(_FILES.values())

    def splits(self, downloads: datasets.DownloadManager) -> dict[str, Rows]:
        found = {split: list(_rows(passages)) for split, passages in self._passages().items()}
        train, validation = found.get("train", []), found["validation"]
        size = min(len(validation), len(train) // 2)
        held_out = set(random.Random(SEED).sample(sorted(row["id"] for row in train), size))
        return {
            "train": [row for row in train if row["id"] not in held_out],
            "validation": validation,
            "test": [row for row in train if row["id"] in held_out],
        }

    def _passages(self) -> dict[str, Iterator[_Passage]]:
        if not (folder := self.config.data_dir):
            try:
                hub = datasets.load_dataset(HUB_ID)
            except OSError as error:
                raise OSError(
                    f"could not download {HUB_ID}; put {', '.join(self.FILES)} in a folder "
                    "and name it as data_dir (--data-dir)"
                ) from error
            return {split: _from_hub(hub[split]) for split in _FILES}
        paths = {split: self.find(folder, name) for split, name in _FILES.items()}
        if not paths["validation"]:
            raise FileNotFoundError(f"{folder}: holds no {_FILES['validation']}")
        if not paths["train"]:
            logger.warning("%s holds no %s: validation is the only split", folder, _FILES["train"])
        return {split: _from_file(path) for split, path in paths.items() if path}


def _from_file(path: Path) -> Iterator[_Passage]:
    passages = parse_json(read_text(path), str(path))
    with expecting("DROP's layout", str(path)):
        for id, passage in passages.items():
            answers = [span for qa in passage["qa_pairs"] for span in qa["answer"]["spans"]]
            yield id, passage["passage"], answers


def _from_hub(questions: Iterable[Mapping[str, Any]]) -> Iterator[_Passage]:
    passages: dict[str, _Passage] = {}
    for row in questions:
        id, given = row["section_id"], row["answers_spans"]
        answers = passages.setdefault(id, (id, row["passage"], []))[2]
        answers += [
            s for s, kind in zip(given["spans"], given["types"], strict=True) if kind == "span"
        ]
    yield from passages.values()


def _rows(passages: Iterator[_Passage]) -> Iterator[dict[str, Any]]:
    """DROP has no offsets, so an answer is placed where it first stands."""
    for id, text, answers in passages:
        offsets = {(at, at + len(a)) for a in answers if a and (at := text.find(a)) >= 0}
        if offsets:
            yield span_row(id, "", text, offsets)
