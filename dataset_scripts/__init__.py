"""Builders of answer-span data sets, and `load_dataset`, which runs them."""

from pathlib import Path

from datasets import Dataset, DatasetDict

from hf_scope.formats.qa_datasets import read_span_rows

from .builder import FEATURES, SpanBuilder
from .drop import Drop
from .squad import Squad

BUILDERS: dict[str, type[SpanBuilder]] = {"squad": Squad, "drop": Drop}


def load_dataset(name: str | Path, data_dir: str | Path | None = None) -> DatasetDict:
    if name in BUILDERS:
        return BUILDERS[str(name)].load(data_dir)
    path = Path(data_dir or "", name)
    if path.is_file():
        return DatasetDict(train=_read_split(path))
    if not (files := sorted(path.glob("data/*.parquet"))):
        raise FileNotFoundError(
            f"{path}: not a file, an exported Parquet folder, or one of {', '.join(BUILDERS)}"
        )
    return DatasetDict({file.stem: _read_split(file) for file in files})


def _read_split(path: Path) -> Dataset:
    if not (rows := list(read_span_rows(path))):
        raise ValueError(f"{path}: holds no paragraphs")
    return Dataset.from_list(rows, features=FEATURES)
