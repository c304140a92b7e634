"""Choose a device and a precision."""

import torch

PRECISIONS = ("auto", "float32", "bfloat16")


def resolve_device(name: str | torch.device | None = "auto") -> torch.device:
    """The name "auto" takes CUDA or MPS where there is one."""
    available = torch.accelerator.current_accelerator(check_available=True)
    if name in (None, "auto"):
        return available or torch.device("cpu")
    try:
        device = torch.device(name)
    except RuntimeError:
        raise ValueError(f"no such device: {name}; try cpu, cuda, cuda:1 or mps") from None
    if device.type != "cpu" and (available is None or device.type != available.type):
        raise ValueError(f"the device {name} is not available on this machine")
    return device


def has_fast_bfloat16(device: torch.device) -> bool:
    """Whether bfloat16 beats float32. On Intel that takes AMX: with AVX-512 alone, its matrix
    products run at about half of float32's rate."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    has = torch.cpu.get_capabilities().get
    amd = has("sse4a")  # No Intel processor has it.
    return device.type == "cpu" and bool(has("amx_bf16") or (amd and has("avx512_bf16")))


def resolve_dtype(precision: str, device: torch.device) -> torch.dtype:
    """For "auto", bfloat16 where that is fast. Never float16, in which T5 overflows."""
    if precision not in PRECISIONS:
        raise ValueError(f"precision must be one of {', '.join(PRECISIONS)}, got {precision!r}")
    halved = has_fast_bfloat16(device) if precision == "auto" else precision == "bfloat16"
    return torch.bfloat16 if halved else torch.float32
