"""Pack a trained model into the package, as a difference from its Hub backbone."""

import argparse
import json
import shutil
from pathlib import Path

import torch
from huggingface_hub import snapshot_download
from safetensors.torch import load_file, save_file

from hf_scope.pretrained import checkpoints
from hf_scope.pretrained.packing import pack

# Backbone, what its tensors' names start with there and in our model, and the rank of the LoRA.
MODELS = {
    "small": ("sentence-transformers/all-MiniLM-L6-v2", ["", "encoder."], None),
    "base": ("FacebookAI/roberta-base", ["roberta.", "encoder."], 32),
    "generator": ("google/flan-t5-base", ["", ""], 16),
    "salience": ("sentence-transformers/all-MiniLM-L6-v2", ["", "bert."], 8),
    "types": ("sentence-transformers/all-MiniLM-L6-v2", ["", "bert."], 32),
}
_CONFIGS = ("config.json", "generation_config.json", "processor_config.json")


def pack_model(name: str, trained: Path) -> None:
    """Replaces all of the shipped folder but its card."""
    backbone, prefixes, rank = MODELS[name]
    folder = Path(snapshot_download(backbone, allow_patterns=["model.safetensors"]))
    weights = load_file(trained / "model.safetensors")
    manifest = {
        "format_version": 1,
        "backbone": backbone,
        "revision": folder.name,
        "sha256": checkpoints.file_digest(folder / "model.safetensors"),
        "prefixes": prefixes,
        "tensors": sorted(weights),
    }
    target = checkpoints.WEIGHTS / name
    target.mkdir(parents=True, exist_ok=True)
    torch.manual_seed(0)
    packed = pack(weights, checkpoints.backbone_weights(folder, manifest), rank)
    save_file(packed, target / checkpoints.PACKED)
    (target / checkpoints.PACKED).chmod(0o644)
    (target / checkpoints.MANIFEST).write_text(json.dumps(manifest) + "\n", encoding="utf-8")
    for config in _CONFIGS:
        if (trained / config).exists():
            shutil.copyfile(trained / config, target / config)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", choices=MODELS)
    parser.add_argument("trained", type=Path, help="a model folder")
    pack_model(**vars(parser.parse_args()))
