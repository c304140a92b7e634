"""SQuAD 1.1 in the three-way split of Du, Shao and Cardie (2017): the paper's Table 8."""

from pathlib import Path

import datasets

from hf_scope.formats.files import read_text
from hf_scope.formats.qa_datasets import read_span_rows

from .builder import Rows, SpanBuilder

_SQUAD = "https://rajpurkar.github.io/SQuAD-explorer/dataset"
_SPLIT = (
    "https://raw.githubusercontent.com/xinyadu/nqg/8211129a3e97d29f3e4563e35f65e4a892f70ef0/data"
)
URLS = {
    "train-v1.1.json": f"{_SQUAD}/train-v1.1.json",
    "dev-v1.1.json": f"{_SQUAD}/dev-v1.1.json",
    "doclist-test.txt": f"{_SPLIT}/doclist-test.txt",
}


class Squad(SpanBuilder):
    """SQuAD 1.1 (Rajpurkar et al. 2016, CC BY-SA 4.0), with each paragraph's distinct answers."""

    FILES = tuple(URLS)

    def splits(self, downloads: datasets.DownloadManager) -> dict[str, Rows]:
        train, dev, titles = (self._file(name, downloads) for name in URLS)
        test_titles = set(read_text(titles, "utf-8-sig").split())
        rows = list(read_span_rows(train))
        return {
            "train": [row for row in rows if row["title"] not in test_titles],
            "validation": read_span_rows(dev),
            "test": [row for row in rows if row["title"] in test_titles],
        }

    def _file(self, name: str, downloads: datasets.DownloadManager) -> Path:
        if folder := self.config.data_dir:
            if path := self.find(folder, name):
                return path
            raise FileNotFoundError(f"{folder}: holds no {name}; it is at {URLS[name]}")
        try:
            return Path(downloads.download(URLS[name]))
        except Exception as error:  # The type depends on the HTTP library behind fsspec.
            raise OSError(
                f"could not download {URLS[name]}; put {', '.join(URLS)} in a folder "
                "and name it as data_dir (--data-dir)"
            ) from error
