"""What the builders share: the columns, local files, and a cache that notices changed files."""

import hashlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, ClassVar

import datasets

FEATURES = datasets.Features(
    id=datasets.Value("string"),
    title=datasets.Value("string"),
    context=datasets.Value("string"),
    spans=datasets.List(
        {
            "text": datasets.Value("string"),
            "start": datasets.Value("int32"),
            "end": datasets.Value("int32"),
        }
    ),
)
Rows = Iterable[dict[str, Any]]


class SpanBuilder(datasets.GeneratorBasedBuilder):
    """A subclass names its `FILES` and makes the rows of each split from them."""

    VERSION = datasets.Version("1.0.0")
    FILES: ClassVar[tuple[str, ...]]

    def splits(self, downloads: datasets.DownloadManager) -> dict[str, Rows]:
        raise NotImplementedError

    @classmethod
    def load(cls, data_dir: str | Path | None) -> datasets.DatasetDict:
        if data_dir is None:
            builder = cls()
        else:
            if not Path(data_dir).is_dir():
                raise FileNotFoundError(f"{data_dir}: no such folder")
            # The cache is keyed by the config's name, and would not notice a changed file.
            digest = hashlib.sha256()
            for name in cls.FILES:
                if path := cls.find(data_dir, name):
                    digest.update(name.encode() + path.read_bytes())
            builder = cls(config_name=digest.hexdigest()[:16], data_dir=str(data_dir))
        builder.download_and_prepare()
        return builder.as_dataset()

    @classmethod
    def find(cls, data_dir: str | Path, name: str) -> Path | None:
        """The file, plain or gzipped, in `data_dir` or in its folder for this data set."""
        folders = Path(data_dir), Path(data_dir, cls.__name__.lower())
        paths = (folder / f"{name}{suffix}" for folder in folders for suffix in ("", ".gz"))
        return next(filter(Path.is_file, paths), None)

    def _info(self) -> datasets.DatasetInfo:
        return datasets.DatasetInfo(description=self.__doc__, features=FEATURES)

    def _split_generators(self, dl_manager: datasets.DownloadManager) -> list[Any]:
        # Rows are read here, since `datasets` hides the message of an error in the generator.
        self._rows = {name: list(rows) for name, rows in self.splits(dl_manager).items()}
        return [
            datasets.SplitGenerator(name, gen_kwargs={"split": name})
            for name, rows in self._rows.items()
            if rows
        ]

    def _generate_examples(self, split: str) -> Iterator[tuple[int, dict[str, Any]]]:
        yield from enumerate(self._rows[split])
