"""Graph attention over the context graph (section 4.2), in a dense and an edge-list form."""

import importlib.util
from collections.abc import Collection
from functools import cache

import torch
from torch import Tensor, nn
from torch.nn import functional as F


def context_graph(heads: Tensor, groups: Tensor, present: Tensor, kinds: Collection[str]) -> Tensor:
    """[batch, words, words]: whether word `i` attends to word `j`. Inputs are [batch, words]."""
    index = torch.arange(heads.shape[1], device=heads.device)
    itself = index[:, None] == index
    to_head = heads[:, :, None] == index
    edges = {
        "syntactic": (to_head | to_head.transpose(1, 2)) & ~itself,
        "semantic": (groups[:, :, None] == groups[:, None, :]) & (groups[:, :, None] > 0) & ~itself,
        "self": itself,
    }
    graph = torch.zeros_like(to_head)
    for kind in kinds:
        graph = graph | edges[kind]
    return graph & present[:, :, None] & present[:, None, :]


class GraphLayer(nn.Module):
    """Eq. 3 and 4, with a residual path: without it a connected group averages into one word."""

    def __init__(self, *, size: int, heads: int, dropout: float) -> None:
        super().__init__()
        self.heads = heads
        self.project = nn.Linear(size, size, bias=False)
        self.score = nn.Linear(size, 2 * heads, bias=False)
        self.dropout = nn.Dropout(dropout)
        self.norm = nn.LayerNorm(size)

    def forward(self, words: Tensor, graph: Tensor, form: str) -> Tensor:
        """[batch, words, size] to the same. `form` is "dense", "edge_list" or "auto"."""
        if form == "auto":  # On a GPU, listing the edges would wait for the device.
            form = "dense" if self.training or words.device.type != "cpu" else "edge_list"
        values = self.project(words)
        own, other = self.score(values).float().chunk(2, dim=-1)
        attend = attend_dense if form == "dense" else attend_edge_list
        messages = attend(own, other, values.unflatten(-1, (self.heads, -1)), graph)
        updated: Tensor = self.norm(words + self.dropout(F.elu(messages.flatten(2))))
        return updated


def _coefficient(own: Tensor, other: Tensor) -> Tensor:
    """Eq. 3's `f`, with GAT's leaky ReLU: were it linear, `own` would cancel in the softmax."""
    return F.leaky_relu(own + other, 0.2)


def attend_dense(own: Tensor, other: Tensor, values: Tensor, graph: Tensor) -> Tensor:
    """`own`, `other`: [batch, words, heads]. `values` and result: [batch, words, heads, size]."""
    own, other = own.transpose(1, 2).contiguous(), other.transpose(1, 2).contiguous()
    closed = torch.where(graph, 0.0, torch.finfo(own.dtype).min / 2)[:, None]
    weights = (_coefficient(own[..., :, None], other[..., None, :]) + closed).softmax(dim=-1)
    messages = (weights.to(values.dtype) @ values.transpose(1, 2)).transpose(1, 2)
    return messages * graph.any(dim=-1)[:, :, None, None]


def attend_edge_list(own: Tensor, other: Tensor, values: Tensor, graph: Tensor) -> Tensor:
    """The same function as `attend_dense`, computed an edge at a time."""
    batch, length = graph.shape[:2]
    row, target, source = graph.nonzero(as_tuple=True)
    scores = _coefficient(own[row, target], other[row, source])
    node = row * length + target
    weights = _segment_softmax(scores, node, batch * length)
    messages = weights[..., None].to(values.dtype) * values[row, source]
    return _segment_sum(messages, node, batch * length).view_as(values)


@cache
def has_torch_scatter() -> bool:
    return importlib.util.find_spec("torch_scatter") is not None


def _segment_sum(items: Tensor, segment: Tensor, count: int) -> Tensor:
    if has_torch_scatter():
        from torch_scatter import scatter_sum

        total: Tensor = scatter_sum(items, segment, dim=0, dim_size=count)
        return total
    return items.new_zeros(count, *items.shape[1:]).index_add(0, segment, items)


def _segment_softmax(scores: Tensor, segment: Tensor, count: int) -> Tensor:
    if has_torch_scatter():
        from torch_scatter import scatter_softmax

        weights: Tensor = scatter_softmax(scores, segment, dim=0, dim_size=count)
        return weights
    peak = scores.new_zeros(count, scores.shape[1]).scatter_reduce(
        0, segment[:, None].expand_as(scores), scores.detach(), "amax", include_self=False
    )
    raised = (scores - peak[segment]).exp()
    return raised / _segment_sum(raised, segment, count)[segment]
