"""What the baselines share."""

from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from hf_scope import ScopeModel
from hf_scope.extractor.losses import IGNORED
from hf_scope.extractor.modeling import NOT_A_CANDIDATE, ScopeOutput, average_tokens
from hf_scope.extractor.pointer import band

SETTINGS = {"graph_layers": 0, "parse_features": False, "loss": "plain"}


class Verdict(NamedTuple):
    """Entry `b, i, k` is the span from word `i` to word `i + k`. `chosen` is what the method's
    own rule picks, and `probability` is for a tuned threshold."""

    probability: Tensor
    chosen: Tensor
    loss: Tensor | None = None


class Baseline(ScopeModel):
    """A `ScopeModel` only so that the package trains, saves and scores it: the pointer is idle."""

    def judge(self, words: Tensor, real: Tensor, flags: Tensor, labels: Tensor | None) -> Verdict:
        """`real` marks the words that are not padding, and `flags` is 0 for no candidate."""
        raise NotImplementedError

    def tokens(self, input_ids: Tensor, attention_mask: Tensor) -> Tensor:
        tokens: Tensor = self.encoder(input_ids=input_ids, attention_mask=attention_mask)[0]
        return tokens

    def verdict(self, **batch: Tensor) -> Verdict:
        tokens = self.tokens(batch["input_ids"], batch["attention_mask"])
        words = self.word_projection(average_tokens(tokens, batch["word_tokens"]))
        words, flags = self.dropout(self.word_norm(words)), batch["span_features"]
        found = self.judge(words, batch["word_heads"] >= 0, flags, batch.get("labels"))
        candidate = flags > 0
        return Verdict(found.probability * candidate, found.chosen & candidate, found.loss)

    def forward(self, labels: Tensor | None = None, **batch: Any) -> ScopeOutput:  # type: ignore[override]
        found = self.verdict(**batch, **({} if labels is None else {"labels": labels}))
        return ScopeOutput(loss=found.loss, logits=as_logits(found.probability.detach()))


def as_logits(probability: Tensor) -> Tensor:
    return probability.float().logit(eps=1e-7).masked_fill(probability == 0, NOT_A_CANDIDATE)


def at_end(values: Tensor, width: int) -> Tensor:
    """[batch, words] to [batch, words, width]: the value of each span's last word."""
    return band(values[..., None], width)[..., 0]


def span_means(words: Tensor, width: int) -> Tensor:
    lengths = torch.arange(1, width + 1, device=words.device)[:, None]
    return band(words, width).cumsum(dim=2) / lengths


def boundaries(answers: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Whether each word starts one of the marked spans, ends one, and lies in one."""
    row, first, extra = answers.nonzero(as_tuple=True)
    starts = answers.sum(dim=-1)
    ends = torch.zeros_like(starts).index_put((row, first + extra), row.new_ones(()), True)
    return starts > 0, ends > 0, starts.cumsum(dim=1) - ends.cumsum(dim=1) + ends > 0


def binary_loss(logits: Tensor, targets: Tensor, counted: Tensor) -> Tensor:
    losses = F.binary_cross_entropy_with_logits(logits.float(), targets.float(), reduction="none")
    return losses[counted].sum() / counted.sum().clamp(min=1)


def tag_loss(logits: Tensor, tags: Tensor, real: Tensor) -> Tensor:
    return F.cross_entropy(logits.float().flatten(0, 1), tags.masked_fill(~real, IGNORED).flatten())


class PairScorer(nn.Module):
    """One hidden layer over a span's first and last word."""

    def __init__(self, size: int, hidden: int, width: int) -> None:
        super().__init__()
        self.first, self.last = nn.Linear(size, hidden), nn.Linear(size, hidden, bias=False)
        self.output, self.width = nn.Linear(hidden, 1), width

    def forward(self, words: Tensor) -> Tensor:
        hidden = self.first(words)[:, :, None] + band(self.last(words), self.width)
        logits: Tensor = self.output(F.relu(hidden))[..., 0].float()
        return logits


class BiLSTM(nn.Module):
    """Each row is reversed within its own length, so padding reaches no word."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.ahead, self.back = (nn.LSTM(size, size // 2, batch_first=True) for _ in range(2))

    def forward(self, words: Tensor, real: Tensor) -> Tensor:
        place = torch.arange(words.shape[1], device=words.device)
        mirror = torch.where(real, real.sum(dim=1, keepdim=True) - 1 - place, place)[..., None]
        with torch.autocast(words.device.type, enabled=False):
            back = self.back(words.float().take_along_dim(mirror, dim=1))[0]
            return torch.cat([self.ahead(words.float())[0], back.take_along_dim(mirror, 1)], dim=-1)
