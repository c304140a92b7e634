"""Runs that freeze the same layers of one BERT share those layers' output, computed once a text."""

from functools import cache
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional as F
from transformers import AutoModel


def share_frozen_layers(encoder: Any, backbone: str, frozen: int) -> None:
    """Only right while the lower layers keep the backbone's weights and have no dropout."""

    def forward(
        input_ids: Tensor, attention_mask: Tensor, token_type_ids: Tensor | None = None
    ) -> tuple[Tensor]:
        types = torch.zeros_like(input_ids) if token_type_ids is None else token_type_ids
        lengths, width = attention_mask.sum(dim=1).tolist(), input_ids.shape[1]
        lower = _lower_layers(backbone, frozen, input_ids.device)
        rows = (
            _output(lower, tuple(ids[:length]), tuple(kinds[:length]))
            for ids, kinds, length in zip(input_ids.tolist(), types.tolist(), lengths, strict=True)
        )
        hidden = torch.stack([F.pad(row, (0, 0, 0, width - len(row))) for row in rows])
        hidden, mask = hidden.to(input_ids.device), attention_mask[:, None, None].float().log()
        for layer in encoder.encoder.layer[frozen:]:
            hidden = layer(hidden, mask)
        return (hidden,)

    encoder.forward = forward


@cache
@torch.no_grad()
def _output(lower: Any, ids: tuple[int, ...], types: tuple[int, ...]) -> Tensor:
    words, kinds = torch.tensor([[ids], [types]], device=lower.device)
    hidden: Tensor = lower(input_ids=words, token_type_ids=kinds)[0][0]
    return hidden.float().cpu()


@cache
def _lower_layers(backbone: str, frozen: int, device: torch.device) -> Any:
    with torch.random.fork_rng():  # The first run must draw the same numbers as the others.
        encoder = AutoModel.from_pretrained(backbone).eval()
    del encoder.encoder.layer[frozen:]
    return encoder.to(device)
