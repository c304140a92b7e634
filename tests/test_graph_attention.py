import pytest
import torch

from hf_scope.extractor import graph_attention
from hf_scope.extractor.graph_attention import GraphLayer, context_graph
from hf_scope.extractor.pointer import UnifiedPointer


def edges(kinds):
    heads, groups = torch.tensor([[1, 1, 1, -1]]), torch.tensor([[5, 0, 5, 0]])
    return {tuple(e) for e in context_graph(heads, groups, heads >= 0, kinds)[0].nonzero().tolist()}


def test_each_kind_of_edge():
    assert edges(["syntactic"]) == {(0, 1), (1, 0), (1, 2), (2, 1)}
    assert edges(["semantic"]) == {(0, 2), (2, 0)}
    assert edges(["self"]) == {(0, 0), (1, 1), (2, 2)}
    assert edges([]) == set()


@pytest.mark.parametrize("scatter", [False, True], ids=["torch", "torch-scatter"])
@pytest.mark.parametrize("density", [0.0, 0.1, 0.9])
def test_the_edge_list_equals_dense_attention(monkeypatch, scatter, density):
    if scatter:
        pytest.importorskip("torch_scatter", reason="the scatter extra is not installed")
    monkeypatch.setattr(graph_attention, "has_torch_scatter", lambda: scatter)
    torch.manual_seed(0)
    layer = GraphLayer(size=16, heads=4, dropout=0.0)
    words, graph = torch.randn(3, 20, 16, requires_grad=True), torch.rand(3, 20, 20) < density
    direction = torch.randn(3, 20, 16)
    results = []
    for form in ("dense", "edge_list"):
        output = layer(words, graph, form)
        gradients = torch.autograd.grad(output, [words, *layer.parameters()], direction)
        results.append([output, *gradients])
    torch.testing.assert_close(*results, atol=2e-5, rtol=1e-4)


def test_the_band_equals_a_hidden_layer_over_concatenated_ends():
    torch.manual_seed(0)
    pointer = UnifiedPointer(input_size=8, size=5, width=3, parse_features=False)
    words = torch.randn(1, 6, 8)
    logits = pointer(words, torch.ones(1, 6, 3, dtype=torch.long))
    joined = torch.cat([pointer.start.weight, pointer.end.weight], dim=1)
    for first, last in [(0, 0), (1, 3), (4, 5)]:
        hidden = joined @ torch.cat([words[0, first], words[0, last]]) + pointer.start.bias
        hidden = torch.nn.functional.gelu(hidden + pointer.width.weight[last - first])
        torch.testing.assert_close(logits[0, first, last - first], pointer.output(hidden)[0])
