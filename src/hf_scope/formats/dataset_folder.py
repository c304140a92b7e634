"""Write a data set as a Parquet folder that `datasets.load_dataset` opens."""

import hashlib
from pathlib import Path
from typing import TYPE_CHECKING, Any

from huggingface_hub import DatasetCardData

if TYPE_CHECKING:
    from datasets import DatasetDict

FORMAT_VERSION = 1


def write_dataset_folder(
    splits: "DatasetDict", folder: Path, name: str, card: str, **facts: Any
) -> None:
    """`name` is the folder's one configuration; `facts` and `card` its README's head and body."""
    (folder / "data").mkdir(parents=True, exist_ok=True)
    digest = hashlib.sha256()
    files = [{"split": str(split), "path": f"data/{split}.parquet"} for split in splits]
    for file in files:
        splits[file["split"]].to_parquet(folder / file["path"])
        digest.update((folder / file["path"]).read_bytes())
    config = {
        "config_name": name,
        "default": True,
        "data_files": files,
        # `datasets` keys its cache by this, and would otherwise serve an earlier export's rows.
        "description": f"content {digest.hexdigest()[:16]}",
    }
    metadata = DatasetCardData(
        tags=["hf-scope"], configs=[config], hf_scope_format_version=FORMAT_VERSION, **facts
    )
    (folder / "README.md").write_text(f"---\n{metadata.to_yaml()}\n---\n\n{card}", encoding="utf-8")
