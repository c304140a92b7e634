"""The settings of a training run."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """How to optimise. The network and the loss are set in `ScopeConfig`."""

    epochs: float = 3.0
    batch_size: int = 8
    learning_rate: float = 1e-4
    head_learning_rate: float = 1e-3
    frozen_layers: int = 0
    lora_rank: int = 0
    encoder_dropout: bool = True
    plain_after: int | None = None
    min_spans: float = 0.0
    save_steps: int = 200
    seed: int = 0
    device: str = "auto"

    def __post_init__(self) -> None:
        for name in ("epochs", "batch_size", "learning_rate", "head_learning_rate", "save_steps"):
            if not getattr(self, name) > 0:
                raise ValueError(f"{name} must be above 0, got {getattr(self, name)}")
        for name in ("frozen_layers", "lora_rank", "min_spans"):
            if getattr(self, name) < 0:
                raise ValueError(f"{name} must not be negative, got {getattr(self, name)}")
