"""A model's copies for other engines, kept in the cache for as long as the model is unchanged."""

import hashlib
import logging
from collections.abc import Callable
from pathlib import Path

from transformers.utils import cached_file

from hf_scope.backends.cache import cached_folder

logger = logging.getLogger(__name__)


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
