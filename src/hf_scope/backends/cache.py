"""Folders that are built once in the Hugging Face cache."""

import hashlib
import logging
import shutil
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock
from huggingface_hub import cached_assets_path
from transformers.utils import cached_file

logger = logging.getLogger(__name__)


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


def fingerprint(location: str) -> str:
    """Changes when a model does: by a folder's files and their times, or by the Hub's commit."""
    folder = Path(cached_file(location, "config.json")).parent.resolve()
    files = sorted(folder.iterdir()) if Path(location).is_dir() else []
    marks = [(f.name, f.stat().st_size, f.stat().st_mtime_ns) for f in files if f.is_file()]
    return hashlib.sha256(repr((str(folder), marks)).encode()).hexdigest()[:16]


def converted_folder(location: str, recipe: str, convert: Callable[[Path], None]) -> Path:
    """A model's copy for another engine. A changed conversion takes a new name as `recipe`."""

    def build(target: Path) -> None:
        logger.info("Converting %s to int8 (once)", Path(location).name)
        convert(target)

    return cached_folder("converted", f"{recipe}-{fingerprint(location)}", build)
