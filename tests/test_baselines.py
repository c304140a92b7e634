from itertools import product

import pytest
import torch

from benchmarks.baselines import base, crf
from benchmarks.comparison import BASELINES, predict
from hf_scope import ScopeCollator, ScopeProcessor
from hf_scope.text.span_scores import score_spans
from support import tiny


def test_the_crf_agrees_with_a_count_of_all_paths():
    torch.manual_seed(0)
    layer, words = crf.CRF(3), 3 * torch.randn(1, 6, 3)
    layer.moves.data.normal_()
    real = torch.tensor([[True] * 5 + [False]])
    own, moves = layer.scores(words, real)
    paths = torch.tensor([(0, *tags, 0, 0) for tags in product(range(5), repeat=5)])
    scores = own[0, range(8), paths].sum(dim=1) + moves[paths[:, :-1], paths[:, 1:]].sum(dim=1)
    chance, spans = scores.softmax(dim=0), crf.to_spans(paths[:, 1:-1], 5)
    best = spans[scores.argmax()][None]

    expected = (chance[:, None, None] * spans).sum(dim=0)
    torch.testing.assert_close(layer.marginals(words, real, 5)[0], expected, atol=1e-5, rtol=1e-4)
    assert best.any()
    assert torch.equal(layer.best(words, real, 5), best)
    torch.testing.assert_close(layer.loss(words, real, best), -chance.max().log() / 5)


@pytest.mark.parametrize("name", BASELINES)
def test_a_baseline_learns_under_both_rules(name, backbones, tmp_path):
    torch.manual_seed(0)
    sizes = {"graph_size": 32, "pointer_size": 32, "max_span_width": 4, "threshold": 0.4}
    model = BASELINES[name].from_encoder_pretrained(backbones["bert"], **base.SETTINGS, **sizes)
    processor, rows = ScopeProcessor.from_config(model.config), tiny.labeled_rows(4)
    batch = ScopeCollator()(list(processor.encode_dataset(rows)))
    optimizer = torch.optim.Adam(model.parameters(), lr=5e-3)
    for _ in range(70):
        optimizer.zero_grad()
        model(**batch).loss.backward()
        optimizer.step()
    model.save_pretrained(tmp_path)

    texts = [row["context"] for row in rows]
    found = predict(type(model).from_pretrained(tmp_path), processor.encode_texts(texts), texts)
    for spans in found.values():
        assert score_spans(spans, [row["spans"] for row in rows])["f1"] > 0.75
