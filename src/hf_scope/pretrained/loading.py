"""Load a model by a shipped name, a folder or a Hub id."""

import logging
from pathlib import Path
from typing import Any

import torch
from huggingface_hub import try_to_load_from_cache
from transformers import AutoConfig, AutoModelForSeq2SeqLM, AutoTokenizer, PreTrainedConfig

from hf_scope.backends import ctranslate, onnx_runtime
from hf_scope.backends.devices import resolve_dtype
from hf_scope.backends.engines import choose_hardware
from hf_scope.extractor.configuration import ScopeConfig
from hf_scope.extractor.inference import Extractor
from hf_scope.extractor.modeling import ScopeModel, refuse_other_models
from hf_scope.extractor.processing import ScopeProcessor
from hf_scope.pretrained.checkpoints import checkpoint, shipped_names

logger = logging.getLogger(__name__)

_EXAMPLE = "The mill was built in 1910."  # What a model is traced on.
_LOAD_LOG = logging.getLogger("transformers.modeling_utils")


def locate(name: str | Path) -> str:
    """What to hand to `from_pretrained`. A shipped name wins over a folder: write ./small."""
    if name in shipped_names():
        return checkpoint(str(name))
    if not Path(name).is_dir():
        try:
            known = try_to_load_from_cache(str(name), "config.json")
            PreTrainedConfig.get_config_dict(str(name))
        except (OSError, ValueError) as error:
            raise OSError(
                f"{name} is not a shipped model ({', '.join(shipped_names())}), a folder, "
                "or a model that could be downloaded from huggingface.co"
            ) from error
        if not known:
            logger.info("Downloading %s from huggingface.co (once)", name)
    return str(name)


def load_extractor(
    name: str | Path = "small", device: str = "auto", backend: str = "torch"
) -> Extractor:
    """Under torch it runs in float32 on any device: half precision blurs close spans' order."""
    target, dtype = choose_hardware(device, backend=backend)
    location = locate(name)
    refuse_other_models(location)
    config, processor = ScopeConfig.from_pretrained(location), load_processor(location)
    if dtype != torch.int8 or config.encoder_config.model_type not in onnx_runtime.ARCHITECTURES:
        return Extractor(ScopeModel.from_pretrained(location).to(target), processor)

    def load() -> tuple[Any, Any]:
        model = ScopeModel.from_pretrained(location, graph_attention="dense", dtype=torch.float32)
        return model, processor(_EXAMPLE)

    return Extractor(onnx_runtime.OnnxModel(location, config, load), processor)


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

    def load(dtype: torch.dtype = torch.float32) -> Any:
        _LOAD_LOG.addFilter(_is_news)
        try:
            model, report = auto_class.from_pretrained(
                location, dtype=dtype, trust_remote_code=False, output_loading_info=True
            )
        except ValueError as error:
            raise ValueError(wrong_kind) from error
        finally:
            _LOAD_LOG.removeFilter(_is_news)
        if report["missing_keys"]:  # transformers would fill them with random numbers.
            raise ValueError(wrong_kind)
        return model.to(device).eval()

    def tokenizer() -> Any:
        return AutoTokenizer.from_pretrained(location, trust_remote_code=False)

    if dtype != torch.int8:
        return load(dtype), tokenizer()
    config = AutoConfig.from_pretrained(location, trust_remote_code=False)
    generates = auto_class is AutoModelForSeq2SeqLM
    if config.model_type not in (ctranslate if generates else onnx_runtime).ARCHITECTURES:
        return load(resolve_dtype("auto", device)), tokenizer()
    loaded = tokenizer()
    if generates:
        return ctranslate.CTranslateModel(location, config, loaded, load), loaded
    example = loaded(_EXAMPLE, return_tensors="pt")
    head = auto_class.__name__
    return onnx_runtime.OnnxModel(location, config, lambda: (load(), example), head), loaded


def _is_news(record: logging.LogRecord) -> bool:
    """transformers asks every T5 to tie its output layer, then warns that Flan-T5 has its own."""
    return "we will NOT tie them" not in record.getMessage()
