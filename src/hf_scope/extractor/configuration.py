"""The extractor's settings."""

import math
from typing import Any

from transformers import AutoConfig, PreTrainedConfig
from transformers.configuration_utils import SubConfigSpec

from hf_scope.extractor.remote_code import RemoteCodeShim, model_auto_map, write_shim
from hf_scope.text.parser_model import DEFAULT_PARSER

FORMAT_VERSION = 1
EDGE_KINDS = ("syntactic", "semantic", "self")
_CHOICES = {
    "loss": ("nnpu", "upu", "plain"),
    "graph_attention": ("auto", "dense", "edge_list"),
}
_LEAST = {
    "graph_layers": 0,
    "graph_heads": 1,
    "graph_size": 1,
    "pointer_size": 1,
    "max_span_width": 1,
    "max_window_tokens": 8,
}


class ScopeConfig(RemoteCodeShim, PreTrainedConfig):
    """Settings of a `ScopeModel`; docs/reference.md describes each.

    The class prior π is `labeled_prior` (π′) times `prior_scale` (k). `prior` and
    `missing_rate` (γ) are views of those two, and can be passed or assigned as well.
    """

    model_type = "scope"
    sub_configs_defaults = {  # noqa: RUF012
        "encoder_config": SubConfigSpec(config_class=AutoConfig, model_type="bert")
    }

    encoder_config: Any = None
    backbone: str | None = None
    parser: str = DEFAULT_PARSER
    parse_features: bool = True
    edge_kinds: list[str] | tuple[str, ...] = EDGE_KINDS
    graph_layers: int = 2
    graph_heads: int = 4
    graph_size: int = 256
    graph_attention: str = "auto"
    pointer_size: int = 128
    max_span_width: int = 16
    max_window_tokens: int = 512
    dropout: float = 0.1
    loss: str = "nnpu"
    labeled_prior: float | None = None
    prior_scale: float = 2.0
    batch_prior: bool = False
    boundary_loss_weight: float = 0.0
    threshold: float = 0.5
    format_version: int = FORMAT_VERSION

    def __post_init__(self, **kwargs: Any) -> None:
        # The order matters: π is split into π′ and k only once k is known.
        for name in ("missing_rate", "prior"):
            if (value := kwargs.pop(name, None)) is not None:
                setattr(self, name, value)
        super().__post_init__(**kwargs)
        self.edge_kinds = list(self.edge_kinds)
        self.check()

    @property
    def missing_rate(self) -> float:
        return 1 - 1 / self.prior_scale

    @missing_rate.setter
    def missing_rate(self, rate: float) -> None:
        if not 0 <= rate < 1:
            raise ValueError(f"missing_rate must be at least 0 and below 1, got {rate}")
        self.prior_scale = 1 / (1 - rate)

    @property
    def prior(self) -> float | None:
        return None if self.labeled_prior is None else self.labeled_prior * self.prior_scale

    @prior.setter
    def prior(self, prior: float) -> None:
        check_prior(prior)
        self.labeled_prior = prior / self.prior_scale

    def check(self) -> None:
        """Name the first bad setting. The model calls it too, after `from_pretrained` overrides."""
        if self.format_version > FORMAT_VERSION:
            raise ValueError(
                f"this model has format version {self.format_version}; upgrade hf-scope, "
                f"which reads up to version {FORMAT_VERSION}"
            )
        for name, choices in _CHOICES.items():
            if (value := getattr(self, name)) not in choices:
                raise ValueError(f"{name} must be one of {', '.join(choices)}, got {value!r}")
        for name, least in _LEAST.items():
            if not isinstance(value := getattr(self, name), int) or value < least:
                raise ValueError(f"{name} must be a whole number from {least}, got {value!r}")
        if set(self.edge_kinds) - set(EDGE_KINDS):
            raise ValueError(f"edge_kinds may hold {', '.join(EDGE_KINDS)}, got {self.edge_kinds}")
        if self.graph_size % self.graph_heads:
            raise ValueError(f"graph_heads must divide graph_size ({self.graph_size})")
        if not 1 <= self.prior_scale < math.inf:
            raise ValueError(f"prior_scale must be 1 or more, got {self.prior_scale}")
        if not 0 <= self.threshold <= 1:
            raise ValueError(f"threshold must be from 0 to 1, got {self.threshold}")
        if self.prior is not None:
            check_prior(self.prior)

    def save_pretrained(
        self, save_directory: Any, push_to_hub: bool = False, **kwargs: Any
    ) -> None:
        self.auto_map = model_auto_map()
        write_shim(save_directory)
        super().save_pretrained(save_directory, push_to_hub=push_to_hub, **kwargs)


def check_prior(prior: float) -> None:
    if not 0 < prior < 1:
        raise ValueError(f"the prior must lie between 0 and 1, both excluded, got {prior}")
