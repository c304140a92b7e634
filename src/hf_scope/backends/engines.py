"""Choose what runs a model: torch, or int8 under ONNX Runtime and CTranslate2."""

import os
from importlib.util import find_spec
from typing import Any

import torch

from hf_scope.backends.devices import resolve_device, resolve_dtype
from hf_scope.backends.extras import import_extra

BACKENDS = ("auto", "torch", "int8")
_FAST_EXTRA = ("onnxruntime", "onnx", "onnx_ir", "ctranslate2")


def choose_hardware(
    device: str = "auto", precision: str = "auto", backend: str = "auto"
) -> tuple[torch.device, torch.dtype]:
    """The back end "auto" is int8 on a CPU with the `fast` extra, unless a precision is named.

    With the type int8, the loaders convert a model if they can, and else leave it to torch.
    """
    if backend == "auto":
        backend = os.environ.get("HF_SCOPE_BACKEND") or backend
    if backend not in BACKENDS:
        raise ValueError(f"backend must be one of {', '.join(BACKENDS)}, got {backend!r}")
    target = resolve_device("cpu" if backend == "int8" and device == "auto" else device)
    possible = target.type == "cpu" and precision == "auto"
    if backend == "int8":
        if not possible:
            raise ValueError("the int8 back end runs on the CPU, and takes no precision")
        for module in _FAST_EXTRA:
            import_extra(module, "fast")
    int8 = backend != "torch" and possible and all(map(find_spec, _FAST_EXTRA))
    return target, torch.int8 if int8 else resolve_dtype(precision, target)


def engine_name(model: Any) -> str:
    """What runs a loaded model, for a summary; empty for what is not one of ours."""
    if isinstance(model, torch.nn.Module):
        weight = next(model.parameters())
        return f"torch {str(weight.dtype).removeprefix('torch.')} on {weight.device.type}"
    return str(getattr(model, "engine", ""))
