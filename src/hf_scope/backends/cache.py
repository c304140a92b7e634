"""Folders that are built once in the Hugging Face cache."""

import shutil
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock
from huggingface_hub import cached_assets_path


def cached_folder(kind: str, key: str, build: Callable[[Path], None]) -> Path:
    """The folder for `key`, filled by `build` if it is new.

    It appears whole or not at all, and of several processes only one builds it.
    """
    folder = cached_assets_path("hf-scope", namespace=kind, subfolder="v1") / key
    if folder.is_dir():
        return folder
    with FileLock(f"{folder}.lock"):
        if not folder.is_dir():
            partial = Path(f"{folder}.partial")
            shutil.rmtree(partial, ignore_errors=True)
            partial.mkdir()
            build(partial)
            partial.rename(folder)
    return folder
