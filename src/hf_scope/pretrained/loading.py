"""Load a model by a shipped name, a folder or a Hub id."""

from pathlib import Path
from typing import Any

import torch
from transformers import AutoTokenizer, PreTrainedConfig

from hf_scope.backends.devices import resolve_device
from hf_scope.extractor.inference import Extractor
from hf_scope.extractor.modeling import ScopeModel
from hf_scope.extractor.processing import ScopeProcessor
from hf_scope.pretrained.checkpoints import checkpoint, shipped_names


def locate(name: str | Path) -> str:
    """What to hand to `from_pretrained`. A shipped name wins over a folder: write ./small."""
    if name in shipped_names():
        return checkpoint(str(name))
    if not Path(name).is_dir():
        try:
            PreTrainedConfig.get_config_dict(str(name))
        except (OSError, ValueError) as error:
            raise OSError(
                f"{name} is not a shipped model ({', '.join(shipped_names())}), a folder, "
                "or a model that could be downloaded from huggingface.co"
            ) from error
    return str(name)


def load_extractor(name: str | Path = "small", device: str = "auto") -> Extractor:
    target = resolve_device(device)
    location = locate(name)
    model = ScopeModel.from_pretrained(location).to(target)
    return Extractor(model, load_processor(location))


def load_processor(location: str) -> ScopeProcessor:
    if Path(location).is_dir() and not Path(location, "processor_config.json").exists():
        raise OSError(
            f"{location} holds no processor: save it there with processor.save_pretrained"
        )
    processor: ScopeProcessor = ScopeProcessor.from_pretrained(location, trust_remote_code=False)
    return processor


def load_stock(
    auto_class: Any, name: str | Path, role: str, device: torch.device, dtype: torch.dtype
) -> tuple[Any, Any]:
    """A model of a stock architecture and its tokenizer. One of another kind is refused."""
    location = locate(name)
    wrong_kind = f"{name} cannot be the {role}: that takes a trained {auto_class.__name__} model"
    try:
        model, report = auto_class.from_pretrained(
            location, dtype=dtype, trust_remote_code=False, output_loading_info=True
        )
    except ValueError as error:
        raise ValueError(wrong_kind) from error
    if report["missing_keys"]:  # transformers would fill them with random numbers.
        raise ValueError(wrong_kind)
    return model.to(device).eval(), AutoTokenizer.from_pretrained(location, trust_remote_code=False)
