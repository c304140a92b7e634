"""Which weights a run trains, and at what rate."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from torch import nn

from hf_scope.backends.extras import import_extra
from hf_scope.extractor.modeling import ScopeModel
from hf_scope.training.settings import Recipe


def prepare_encoder(model: ScopeModel, recipe: Recipe) -> None:
    """Embeddings are always frozen: they are most of a small encoder, and would barely move."""
    encoder = model.encoder
    if not recipe.encoder_dropout:
        for module in encoder.modules():
            if isinstance(module, nn.Dropout):
                module.p = 0.0
    if not recipe.frozen_layers and not recipe.lora_rank:
        getattr(encoder, "embeddings", encoder.get_input_embeddings()).requires_grad_(False)
        return
    encoder.requires_grad_(False)
    upper = _upper_layers(encoder, recipe.frozen_layers)
    if not recipe.lora_rank:
        for layer in upper.values():
            layer.requires_grad_(True)
        return
    targets = [
        name
        for prefix, layer in upper.items()
        for name, module in layer.named_modules(prefix=prefix)
        if isinstance(module, nn.Linear)
    ]
    lora = import_extra("peft", "lora").LoraConfig(
        r=recipe.lora_rank, lora_alpha=2 * recipe.lora_rank, target_modules=targets
    )
    model.encoder = add_lora(encoder, lora)


def add_lora(model: nn.Module, lora: Any) -> Any:
    adapted = import_extra("peft", "lora").get_peft_model(model, lora)
    for module in adapted.modules():
        # Under autocast PEFT would copy each input to float32, only for it to be cast back.
        if hasattr(module, "cast_input_dtype_enabled"):
            module.cast_input_dtype_enabled = False
    return adapted


@contextmanager
def frozen_in_bfloat16(model: nn.Module, enabled: bool) -> Iterator[None]:
    """Spare autocast from converting the frozen matrices at every step, then put them back."""
    tied = {id(m.weight) for m in model.modules() if isinstance(m, nn.Embedding)}
    originals = [
        (module.weight, module.weight.data)
        for module in model.modules()
        if enabled and isinstance(module, nn.Linear)
        if not module.weight.requires_grad and id(module.weight) not in tied
    ]
    for weight, original in originals:
        weight.data = original.bfloat16()
    try:
        yield
    finally:
        for weight, original in originals:
            weight.data = original


def make_optimizer(model: ScopeModel, recipe: Recipe) -> torch.optim.Optimizer:
    encoder: list[nn.Parameter] = []
    head: list[nn.Parameter] = []
    for name, parameter in model.named_parameters():
        if parameter.requires_grad:
            (encoder if name.startswith("encoder.") else head).append(parameter)
    groups = [
        {"params": head, "lr": recipe.head_learning_rate},
        {"params": encoder, "lr": recipe.learning_rate},
    ]
    return torch.optim.AdamW(groups, betas=(0.9, 0.99), weight_decay=0.01, fused=True)


def _upper_layers(encoder: Any, frozen: int) -> dict[str, nn.Module]:
    depth = encoder.config.num_hidden_layers
    if frozen > depth:
        raise ValueError(f"frozen_layers is {frozen}, but the encoder has only {depth}")
    for name, module in encoder.named_modules():
        if isinstance(module, nn.ModuleList) and len(module) == depth:
            return {f"{name}.{number}": module[number] for number in range(frozen, depth)}
    raise ValueError("this encoder has no stack of layers to freeze or adapt")
