"""The pointer and the graph attention on their own, with `small`'s weights."""

from collections.abc import Callable
from functools import partial
from itertools import accumulate
from pathlib import Path
from typing import Any
from unittest.mock import patch

import torch
from torch import Tensor
from torch.nn import functional as F

from benchmarks.timing import seconds
from hf_scope.extractor import graph_attention
from hf_scope.extractor.graph_attention import context_graph
from hf_scope.extractor.pointer import UnifiedPointer
from hf_scope.pretrained.loading import load_extractor
from hf_scope.text.batching import batched

WORDS = 400


def _best_ms(work: Callable[[], Any], repeats: int = 5) -> float:
    return 1000 * min(seconds(work) for _ in range(repeats))


def _peak_mb(work: Callable[[], Any]) -> float:
    with torch.profiler.profile(profile_memory=True) as profile:
        work()
    events = [e for e in profile.profiler.kineto_results.events() if e.name() == "[memory]"]
    return (
        float(max(accumulate(e.nbytes() for e in sorted(events, key=lambda e: e.start_ns())))) / 1e6
    )


def _all_pairs(layer: UnifiedPointer, words: Tensor) -> Tensor:
    """The same hidden layer, on a tensor of every start beside every end."""
    starts, ends = torch.broadcast_tensors(words[:, :, None], words[:, None, :])
    weight = torch.cat([layer.start.weight, layer.end.weight], dim=1)
    hidden = F.linear(torch.cat([starts, ends], dim=-1), weight, layer.start.bias)
    logits: Tensor = layer.output(F.gelu(hidden))
    return logits


@torch.inference_mode()
def pointer(paragraphs: list[str], work: Path) -> dict[str, Any]:
    model = load_extractor("small", "cpu").model
    words = torch.randn(1, WORDS, model.config.graph_size)
    flags = torch.ones(1, WORDS, model.config.max_span_width, dtype=torch.long)
    forms = {
        "band": partial(model.pointer, words, flags),
        "all pairs": partial(_all_pairs, model.pointer, words),
    }
    costs = {name: {"ms": _best_ms(run), "mb": _peak_mb(run)} for name, run in forms.items()}
    times = {unit: costs["all pairs"][unit] / costs["band"][unit] for unit in ("ms", "mb")}
    return {"words": WORDS, **costs, "times less": times}


def attention(paragraphs: list[str], work: Path) -> dict[str, Any]:
    """One layer, in milliseconds a paragraph, on real graphs in batches of 8 of like length."""
    extractor, texts = load_extractor("small", "cpu"), sorted(paragraphs[:64], key=len)
    config, layer = extractor.model.config, extractor.model.graph[0]
    inputs = []
    for batch in map(extractor.processor, batched(texts, 8)):
        heads = batch["word_heads"]
        graph = context_graph(heads, batch["word_groups"], heads >= 0, config.edge_kinds)
        inputs.append((torch.randn(*heads.shape, config.graph_size), graph))

    def run(form: str, backward: bool) -> None:
        with torch.set_grad_enabled(backward):
            for words, graph in inputs:
                output = layer(words, graph, form)
                if backward:
                    output.sum().backward()

    forms = {"dense": ("dense", False), "edge list": ("edge_list", False)}
    if graph_attention.has_torch_scatter():
        forms["edge list, torch-scatter"] = "edge_list", True
    result = {}
    for name, (form, scatter) in forms.items():
        with patch.object(graph_attention, "has_torch_scatter", partial(bool, scatter)):
            result[name] = {
                job: _best_ms(partial(run, form, backward)) / len(texts)
                for job, backward in (("inference", False), ("training", True))
            }
    return result
