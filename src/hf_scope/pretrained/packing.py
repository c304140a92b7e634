"""Store trained weights as a small difference from a Hub backbone, and add them up again.

A packed tensor `name` is stored under one or more of these keys:

    name.exact              float32: vectors, which are few
    name.dense[.scale]      int8 with a scale for each row
    name.left, name.right   the two int8 factors of a LoRA update

It is added to the backbone's tensor of the same name where there is one. A backbone tensor that
training left alone is only listed in the manifest.
"""

from collections.abc import Mapping

import torch
from torch import Tensor

Weights = Mapping[str, Tensor]


def pack(trained: Weights, backbone: Weights, rank: int | None = None) -> dict[str, Tensor]:
    """With `rank`, changes to the backbone's matrices are taken to be LoRA updates of that rank."""
    packed = {}
    for name, tensor in trained.items():
        change = tensor.float() - backbone[name].float() if name in backbone else tensor.float()
        if name in backbone and not change.any():
            continue
        if change.ndim != 2 or min(change.shape) < 8:
            packed[f"{name}.exact"] = change
        elif rank and name in backbone:
            u, singular, v = torch.svd_lowrank(change, q=rank)
            left, right = (u * singular).T, v.T
            if (left.T @ right - change).norm() > 0.01 * change.norm():
                raise ValueError(f"the change to {name} has a rank above {rank}")
            packed |= _quantize(f"{name}.left", left) | _quantize(f"{name}.right", right)
        else:
            packed |= _quantize(f"{name}.dense", change)
    return packed


def unpack(packed: Weights, backbone: Weights, names: list[str]) -> dict[str, Tensor]:
    def matrix(key: str) -> Tensor:
        return packed[key] * packed[f"{key}.scale"]

    weights = {}
    for name in names:
        parts = [backbone[name].float()] if name in backbone else []
        if f"{name}.exact" in packed:
            parts.append(packed[f"{name}.exact"])
        elif f"{name}.dense" in packed:
            parts.append(matrix(f"{name}.dense"))
        elif f"{name}.left" in packed:
            parts.append(matrix(f"{name}.left").T @ matrix(f"{name}.right"))
        weights[name] = torch.stack(parts).sum(dim=0)
    return weights


def _quantize(key: str, matrix: Tensor) -> dict[str, Tensor]:
    scale = matrix.abs().amax(dim=1, keepdim=True).clamp(min=1e-12) / 127
    return {
        key: (matrix / scale).round().to(torch.int8).contiguous(),
        f"{key}.scale": scale.contiguous(),
    }
