"""BiFlaG (Luo and Zhao 2020): a flat module for the outermost spans, a graph module for those
inside them, and the second's result fed back into the first."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from benchmarks.baselines import crf
from benchmarks.baselines.base import Baseline, BiLSTM, PairScorer, Verdict, binary_loss, boundaries
from hf_scope import ScopeConfig
from hf_scope.extractor.pointer import band

_INNER_WEIGHT = 1.5


class BiGCN(nn.Module):
    """One convolution along a directed graph's edges, and one against them."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.along, self.against = (nn.Linear(size, size // 2) for _ in range(2))

    def forward(self, words: Tensor, edges: Tensor) -> Tensor:
        edges = edges.to(words.dtype)
        sums = edges @ self.along(words), edges.mT @ self.against(words)
        return F.relu(torch.cat(sums, dim=-1))


class BiFlaG(Baseline):
    def __init__(self, config: ScopeConfig) -> None:
        super().__init__(config)
        size = config.graph_size
        self.lstm, self.crf = BiLSTM(size), crf.CRF(size)
        self.entity_graph, self.adjacent_graph = BiGCN(size), BiGCN(size)
        self.merge = nn.Linear(2 * size, size)
        self.inner = PairScorer(size, config.pointer_size, config.max_span_width)
        self.own, self.linked = nn.Linear(size, size), nn.Linear(size, size, bias=False)

    def judge(self, words: Tensor, real: Tensor, flags: Tensor, labels: Tensor | None) -> Verdict:
        width, first = flags.shape[-1], self.lstm(words, real)
        graphs = _graphs(self.crf.best(first, real, width), real)
        convolved = self.entity_graph(words, graphs[0]), self.adjacent_graph(words, graphs[1])
        inner = self.inner(self.merge(torch.cat(convolved, dim=-1)))
        # Inner spans are rare, and a scorer that began at 0.5 would drown each word in its links.
        inner = inner - 6
        chance = inner.sigmoid() * (flags > 0)
        links = (chance[..., None] * band(self.linked(words), width)).sum(dim=2)
        second = self.lstm(self.own(words) + links, real)
        loss = None
        if labels is not None:
            outer = crf.flat_answers(labels)
            loss = self.crf.loss(first, real, outer) + self.crf.loss(second, real, outer)
            nested = binary_loss(inner, (labels == 1) & ~outer, flags > 0)
            loss = loss + _INNER_WEIGHT * width * nested  # For each word, as the CRF's loss is.
        return Verdict(
            torch.maximum(self.crf.marginals(second, real, width), chance),
            self.crf.best(second, real, width) | (inner > 0),
            loss,
        )


def _graphs(outer: Tensor, real: Tensor) -> tuple[Tensor, Tensor]:
    """Each word to itself and the later words of its outermost span; each word to the next."""
    starts, _, inside = boundaries(outer)
    span = starts.cumsum(dim=1) * inside
    place = torch.arange(real.shape[1], device=real.device)
    gap = place - place[:, None]
    entity = (span[:, :, None] == span[:, None]) & inside[:, None] & (gap >= 0)
    return entity, (gap >= 0) & (gap <= 1) & real[:, None] & real[:, :, None]
