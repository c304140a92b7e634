"""Turn the shipped weights into ordinary model folders."""

import hashlib
import json
import logging
import shutil
from pathlib import Path
from typing import Any

from huggingface_hub import snapshot_download
from safetensors.torch import load_file, save_file
from torch import Tensor
from transformers import AutoTokenizer

from hf_scope.backends.cache import cached_folder
from hf_scope.extractor.remote_code import write_shim
from hf_scope.pretrained.packing import unpack

logger = logging.getLogger(__name__)

WEIGHTS = Path(__file__).with_name("weights")
MANIFEST, PACKED = "manifest.json", "packed.safetensors"
_BACKBONE_FILES = [
    "config.json",
    "model.safetensors",
    "tokenizer.json",
    "tokenizer_config.json",
    "special_tokens_map.json",
]


def shipped_names() -> list[str]:
    return sorted(path.parent.name for path in WEIGHTS.glob(f"*/{MANIFEST}"))


def checkpoint(name: str = "small") -> str:
    """The folder of a shipped model: an extractor ("small", "base"), "generator" or "salience".

    The first call downloads the backbone and builds the folder in the Hugging Face cache.
    """
    if name not in shipped_names():
        raise ValueError(f"no shipped model {name!r}; there are {', '.join(shipped_names())}")
    source = WEIGHTS / name
    digest = hashlib.sha256()
    for path in sorted(source.iterdir()):
        digest.update(path.read_bytes())
    key = f"{name}-{digest.hexdigest()[:16]}"
    return str(cached_folder("models", key, lambda target: _build(source, target)))


def full_name(name: str) -> str:
    """A shipped model's name with its content's hash, which tells releases apart; others as is."""
    return f"hf-scope:{Path(checkpoint(name)).name}" if name in shipped_names() else name


def download_backbone(repo_id: str, revision: str) -> Path:
    try:
        return Path(snapshot_download(repo_id, revision=revision, allow_patterns=_BACKBONE_FILES))
    except Exception as error:  # The HTTP library's errors have no base in common with the Hub's.
        raise OSError(
            f"could not download {repo_id} from huggingface.co ({type(error).__name__}); "
            "a model's first use needs a network"
        ) from error


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def backbone_weights(folder: Path, manifest: dict[str, Any]) -> dict[str, Tensor]:
    """The backbone's tensors, under the names that they have in our model."""
    path = folder / "model.safetensors"
    if file_digest(path) != manifest["sha256"]:
        raise OSError(
            f"{path} is not the {manifest['backbone']} that these weights were trained on"
        )
    theirs, ours = manifest["prefixes"]
    return {ours + name.removeprefix(theirs): tensor for name, tensor in load_file(path).items()}


def _build(source: Path, target: Path) -> None:
    manifest = json.loads((source / MANIFEST).read_bytes())
    logger.info("Preparing the model '%s' from %s (once)", source.name, manifest["backbone"])
    folder = download_backbone(manifest["backbone"], manifest["revision"])
    backbone = backbone_weights(folder, manifest)
    weights = unpack(load_file(source / PACKED), backbone, manifest["tensors"])
    save_file(weights, target / "model.safetensors", metadata={"format": "pt"})
    AutoTokenizer.from_pretrained(folder).save_pretrained(target)
    for path in source.iterdir():
        if path.name not in (MANIFEST, PACKED):
            shutil.copyfile(path, target / path.name)
    if (target / "processor_config.json").exists():
        write_shim(target)
