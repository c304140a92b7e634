"""The measures that only the evidence uses."""

import pytest
import torch
from transformers import AutoModel

from benchmarks.frozen_layers import share_frozen_layers
from benchmarks.ratings import quality
from benchmarks.tables.evidence import gap_interval
from hf_scope.text.span_scores import article_counts


def test_a_gap_is_taken_on_the_same_articles():
    """Articles differ widely, so separate draws would give equal methods a wide interval."""
    right, wrong = [{"start": 0, "end": 3}], [{"start": 4, "end": 7}]
    mixed, better = (
        {"by_article": article_counts(spans, [right] * 20, list("abcdefghijklmnopqrst")).T.tolist()}
        for spans in ([right, wrong] * 10, [right] * 20)
    )
    assert gap_interval(mixed, mixed) == [0, 0]
    low, high = gap_interval(better, mixed)
    assert 0.2 < low < 0.5 < high < 0.8


@pytest.mark.parametrize("attention", ["eager", "sdpa"])
def test_shared_frozen_layers_change_no_output(backbones, attention):
    encoder = AutoModel.from_pretrained(backbones["bert"], attn_implementation=attention).eval()
    torch.manual_seed(0)
    torch.nn.init.normal_(encoder.encoder.layer[-1].attention.self.value.weight)
    ids, mask = torch.randint(5, 30, (2, 7)), torch.tensor([[1] * 7, [1] * 4 + [0] * 3])
    plain = {"input_ids": ids, "attention_mask": mask}
    batches = plain, plain | {"token_type_ids": mask}
    expected = [encoder(**batch)[0][mask == 1] for batch in batches]
    share_frozen_layers(encoder, str(backbones["bert"]), 1)
    torch.testing.assert_close([encoder(**batch)[0][mask == 1] for batch in batches], expected)


def test_a_resumed_comparison_can_train_after_it_predicts(backbones):
    encoder = AutoModel.from_pretrained(backbones["bert"])
    share_frozen_layers(encoder, str(backbones["bert"]), 1)
    batch = {"input_ids": torch.tensor([[9, 8, 7]]), "attention_mask": torch.ones(1, 3).long()}
    with torch.inference_mode():
        encoder(**batch)
    encoder(**batch)[0][0, 0, 0].backward()
    frozen, trained = (layer.output.dense.weight.grad for layer in encoder.encoder.layer)
    assert frozen is None
    assert trained.any()


def test_overlapping_answers_are_missed_once():
    found = {(0, 0, 5): 3, (0, 20, 25): 2}
    others = {(0, 3, 8): 3, (0, 10, 15): 3, (0, 12, 18): 3, (1, 0, 5): 3, (1, 9, 12): 1}
    assert quality(set(found), found | others) == pytest.approx(
        {"spans": 2, "accuracy": 1 / 2, "missing_rate": 2 / 3}
    )
