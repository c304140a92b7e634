"""The model that a run starts from."""

from typing import Any

from transformers import set_seed

from hf_scope.extractor.configuration import ScopeConfig
from hf_scope.extractor.modeling import ScopeModel
from hf_scope.extractor.processing import ScopeProcessor
from hf_scope.pretrained.loading import load_extractor, locate

# What may differ from the saved model without changing the shape of its weights.
_FINE_TUNING = (
    "loss",
    "missing_rate",
    "prior_scale",
    "prior",
    "labeled_prior",
    "batch_prior",
    "edge_kinds",
    "graph_attention",
)


def start_from(
    backbone: str, settings: dict[str, Any], seed: int
) -> tuple[ScopeModel, ScopeProcessor]:
    """A new model on a pretrained encoder."""
    set_seed(seed)
    defaults = {"boundary_loss_weight": 2.0, "batch_prior": _computes_prior(settings)}
    model = ScopeModel.from_encoder_pretrained(locate(backbone), **defaults | settings)
    return model, ScopeProcessor.from_config(model.config)


def continue_from(
    name: str, settings: dict[str, Any], seed: int
) -> tuple[ScopeModel, ScopeProcessor]:
    """A trained model, without the prior and the missing rate of the data that it learned from."""
    if fixed := set(settings) - set(_FINE_TUNING):
        raise ValueError(
            f"{', '.join(sorted(fixed))} can be set only on a new model (--backbone); "
            f"on a trained one these can: {', '.join(_FINE_TUNING)}"
        )
    set_seed(seed)
    chosen = ScopeConfig(**{"batch_prior": _computes_prior(settings)} | settings)
    extractor = load_extractor(name, "cpu")
    for setting in {"loss", "labeled_prior", "prior_scale", "batch_prior", *settings} - {"prior"}:
        setattr(extractor.model.config, setting, getattr(chosen, setting))
    return extractor.model.train(), extractor.processor


def _computes_prior(settings: dict[str, Any]) -> bool:
    return "prior" not in settings and "labeled_prior" not in settings
