"""The network: encoder, words, graph attention, pointer and loss."""

import inspect
import math
from dataclasses import dataclass, fields
from typing import Any

import torch
from torch import Tensor, nn
from transformers import MODEL_MAPPING, AutoConfig, AutoModel, PreTrainedConfig, PreTrainedModel
from transformers import initialization as init
from transformers.utils import ModelOutput

from hf_scope.extractor import losses
from hf_scope.extractor.configuration import ScopeConfig
from hf_scope.extractor.graph_attention import GraphLayer, context_graph
from hf_scope.extractor.model_card import TAGS, write_model_card
from hf_scope.extractor.pointer import UnifiedPointer
from hf_scope.extractor.remote_code import RemoteCodeShim
from hf_scope.text.features import WORD_FEATURE_VALUES, WORD_FEATURES

NOT_A_CANDIDATE = -100.0  # The value with which the Trainer pads logits, too.
_USUAL_PRIOR = 0.004  # Only where the output bias starts, if the config has no prior yet.


@dataclass
class ScopeOutput(ModelOutput):
    """`logits[b, i, k]` scores the span from word `i` to word `i + k`."""

    loss: Tensor | None = None
    logits: Tensor | None = None


class ScopeModel(RemoteCodeShim, PreTrainedModel):
    """Scores every span of up to `config.max_span_width` words as an answer."""

    config: ScopeConfig
    config_class = ScopeConfig
    base_model_prefix = "scope"
    model_tags = list(TAGS)  # noqa: RUF012
    accepts_loss_kwargs = False
    supports_gradient_checkpointing = True
    _supports_sdpa = True

    def __init__(self, config: ScopeConfig) -> None:
        config.check()
        super().__init__(config)
        self.encoder = AutoModel.from_config(
            config.encoder_config, trust_remote_code=False, **_no_pooler(config.encoder_config)
        )
        size = config.graph_size
        self.word_projection = nn.Linear(config.encoder_config.hidden_size, size)
        self.word_features = (
            nn.Embedding(WORD_FEATURES * WORD_FEATURE_VALUES, size)
            if config.parse_features
            else None
        )
        self.word_norm = nn.LayerNorm(size)
        self.dropout = nn.Dropout(config.dropout)
        self.graph = nn.ModuleList(
            GraphLayer(size=size, heads=config.graph_heads, dropout=config.dropout)
            for _ in range(config.graph_layers)
        )
        self.pointer = UnifiedPointer(
            input_size=size,
            size=config.pointer_size,
            width=config.max_span_width,
            parse_features=config.parse_features,
        )
        self.boundaries = nn.Linear(size, 3) if config.boundary_loss_weight else None
        # Training batches seen, and those whose negative risk fell below zero.
        self.risk_batches = self.corrected_batches = 0
        self.post_init()

    @classmethod
    def from_encoder_pretrained(cls, backbone: Any, **settings: Any) -> "ScopeModel":
        """A new model to train, on a pretrained encoder. `settings` go to `ScopeConfig`."""
        known = {field.name for field in fields(ScopeConfig)}
        if unknown := set(settings) - known - {"prior", "missing_rate", "attn_implementation"}:
            raise ValueError(f"ScopeConfig has no setting {', '.join(sorted(unknown))}")
        encoder_config = AutoConfig.from_pretrained(backbone, trust_remote_code=False)
        if encoder_config.model_type == ScopeConfig.model_type or encoder_config.is_encoder_decoder:
            raise ValueError(f"{backbone} is a {encoder_config.model_type} model, not an encoder")
        encoder_config.dtype = torch.float32
        model = cls(ScopeConfig(encoder_config=encoder_config, backbone=str(backbone), **settings))
        model.encoder = AutoModel.from_pretrained(
            backbone,
            config=model.config.encoder_config,
            dtype=torch.float32,
            trust_remote_code=False,
            **_no_pooler(encoder_config),
        )
        model.config.encoder_config = model.encoder.config
        return model.train()

    @classmethod
    def from_pretrained(cls, pretrained_model_name_or_path: Any, *args: Any, **kwargs: Any) -> Any:
        """As transformers', but refuses other models, which would load with random weights."""
        hub_options = ("cache_dir", "local_files_only", "revision", "subfolder", "token")
        if kwargs.get("config") is None:
            refuse_other_models(
                pretrained_model_name_or_path,
                **{name: kwargs[name] for name in hub_options if name in kwargs},
            )
        return super().from_pretrained(pretrained_model_name_or_path, *args, **kwargs)

    def save_pretrained(self, save_directory: Any, *args: Any, **kwargs: Any) -> None:
        write_model_card(self.config, save_directory)
        super().save_pretrained(save_directory, *args, **kwargs)

    def _upload_modified_files(self, working_dir: Any, *args: Any, **kwargs: Any) -> Any:
        # `push_to_hub` has just put its blank template in the place of our card.
        write_model_card(self.config, working_dir)
        return super()._upload_modified_files(working_dir, *args, **kwargs)

    def get_input_embeddings(self) -> nn.Module:
        embeddings: nn.Module = self.encoder.get_input_embeddings()
        return embeddings

    @torch.no_grad()
    def _init_weights(self, module: nn.Module) -> None:
        if isinstance(module, nn.Embedding):
            init.normal_(module.weight, std=0.05)
        else:
            super()._init_weights(module)
        if module is self.pointer.output:
            prior = self.config.prior or _USUAL_PRIOR
            init.constant_(module.bias, math.log(prior / (1 - prior)))
        elif module is self.boundaries:
            init.constant_(module.bias, -3.0)

    def forward(
        self,
        input_ids: Tensor,
        attention_mask: Tensor,
        word_tokens: Tensor,
        word_features: Tensor,
        word_heads: Tensor,
        word_groups: Tensor,
        span_features: Tensor,
        labels: Tensor | None = None,
    ) -> ScopeOutput:
        """Inputs as `ScopeProcessor` and `ScopeCollator` make them.

        Args:
            input_ids, attention_mask: [batch, tokens].
            word_tokens: [batch, words, 2], each word's range of tokens.
            word_features: [batch, words, features], from the parse.
            word_heads: [batch, words], the index of each word's syntactic head; -1 for padding.
            word_groups: [batch, words], each word's semantic group, or 0.
            span_features: [batch, words, width], bit flags; 0 where there is no candidate.
            labels: [batch, words, width] of 1, 0 and -100.
        """
        if span_features.shape[-1] != self.config.max_span_width:
            raise ValueError(
                f"the processor's max_span_width is {span_features.shape[-1]}, "
                f"but the model's is {self.config.max_span_width}"
            )
        tokens = self.encoder(input_ids=input_ids, attention_mask=attention_mask)[0]
        words = self.word_projection(average_tokens(tokens, word_tokens))
        if self.word_features is not None:
            tables = torch.arange(WORD_FEATURES, device=words.device) * WORD_FEATURE_VALUES
            words = words + self.word_features(word_features + tables).sum(dim=2)
        words = self.dropout(self.word_norm(words))

        graph = context_graph(word_heads, word_groups, word_heads >= 0, self.config.edge_kinds)
        for layer in self.graph:
            words = layer(words, graph, self.config.graph_attention)
        logits = self.pointer(words, span_features).masked_fill(span_features == 0, NOT_A_CANDIDATE)

        if labels is None:
            return ScopeOutput(logits=logits)
        loss = self._risk(logits, labels)
        if self.boundaries is not None:
            extra = losses.boundary_loss(self.boundaries(words).float(), labels)
            loss = loss + self.config.boundary_loss_weight * extra
        return ScopeOutput(loss=loss, logits=logits)

    def _risk(self, logits: Tensor, labels: Tensor) -> Tensor:
        """The risk divided by π: undivided it is so small that gradient clipping never acts."""
        config = self.config
        config.check()
        if config.loss == "plain":
            return losses.plain_loss(logits, labels) / (config.prior or _USUAL_PRIOR)
        if config.prior is None:
            raise ValueError(
                "PU training needs the prior: "
                "set model.config.labeled_prior = hf_scope.estimate_prior(encoded)"
            )
        prior: float | Tensor = config.prior
        if config.batch_prior:
            # Long windows hold fewer answers a candidate. In batches grouped by length, one
            # prior for all would hide that from the model.
            candidates = (labels != losses.IGNORED).sum().clamp(min=1)
            prior = config.prior_scale * (labels == 1).sum() / candidates
        risk = losses.pu_risk(logits, labels, prior)
        if self.training:
            self.risk_batches += 1
            self.corrected_batches += int(risk.negative < 0)
        return (risk.non_negative() if config.loss == "nnpu" else risk.unbiased()) / config.prior


def refuse_other_models(location: Any, **hub_options: Any) -> None:
    saved, _ = PreTrainedConfig.get_config_dict(location, **hub_options)
    if saved.get("model_type") != ScopeConfig.model_type:
        raise ValueError(
            f"{location} is not a SCOPE model; "
            "to build one on an encoder, use ScopeModel.from_encoder_pretrained"
        )


def average_tokens(tokens: Tensor, word_tokens: Tensor) -> Tensor:
    """Section 4.1: [batch, tokens, size] to [batch, words, size]. A word of no tokens gets 0."""
    position = torch.arange(tokens.shape[1], device=tokens.device)
    member = (position >= word_tokens[..., :1]) & (position < word_tokens[..., 1:])
    return (member / member.sum(dim=-1, keepdim=True).clamp(min=1)).to(tokens.dtype) @ tokens


def _no_pooler(config: PreTrainedConfig) -> dict[str, bool]:
    """An unused pooler has weights without gradients, which breaks distributed training."""
    accepted = inspect.signature(MODEL_MAPPING[type(config)].__init__).parameters
    return {"add_pooling_layer": False} if "add_pooling_layer" in accepted else {}
