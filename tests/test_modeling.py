import json
import shutil
from pathlib import Path

import pytest
import torch
from transformers import AutoConfig, AutoModel, AutoProcessor

from hf_scope import ScopeCollator, ScopeConfig, ScopeModel, ScopeProcessor, nnpu_loss
from hf_scope.extractor.modeling import average_tokens
from support import tiny


def labeled_batch(processor, count=4):
    return ScopeCollator()(list(processor.encode_dataset(tiny.labeled_rows(count))))


@pytest.mark.parametrize("shape", tiny.SHAPES)
def test_each_encoder_trains_saves_and_loads(shape, backbones, tmp_path):
    model, processor = tiny.extractor(backbones[shape], boundary_loss_weight=1.0)
    pretrained = AutoModel.from_pretrained(backbones[shape]).get_input_embeddings().weight
    assert torch.equal(model.get_input_embeddings().weight, pretrained)
    batch = labeled_batch(processor)
    output = model(**batch)
    assert output.logits.shape == (4, batch["word_heads"].shape[1], 6)
    output.loss.backward()
    assert [name for name, weight in model.named_parameters() if weight.grad is None] == []

    for round in ("first", "second"):
        model.save_pretrained(tmp_path / round)
        processor.save_pretrained(tmp_path / round)
        model = AutoModel.from_pretrained(tmp_path / round)
        processor = AutoProcessor.from_pretrained(tmp_path / round)
        assert isinstance(AutoConfig.from_pretrained(tmp_path / round), ScopeConfig)
        assert isinstance(processor, ScopeProcessor)
        torch.testing.assert_close(model(**labeled_batch(processor)).logits, output.logits)


@pytest.mark.parametrize("shape", tiny.SHAPES)
def test_padding_changes_nothing(shape, backbones):
    model, processor = tiny.extractor(backbones[shape])
    alone = model(**processor("The dam opened.")).logits[0]
    padded = model(**processor(["The dam opened.", "The mill was built in 1910 by the water."]))
    torch.testing.assert_close(padded.logits[0, : len(alone)], alone)


def test_words_are_the_mean_of_their_tokens():
    tokens = torch.tensor([[[1.0], [2.0], [4.0]]])
    words = average_tokens(tokens, torch.tensor([[[0, 1], [1, 3], [3, 3]]]))
    assert words.flatten().tolist() == [1, 3, 0]


@pytest.mark.parametrize(
    "ablation",
    [
        {"edge_kinds": ["semantic", "self"]},
        {"edge_kinds": ["syntactic", "self"]},
        {"graph_layers": 0},
        {"loss": "plain"},
        {"prior_scale": 1.5},
        {"parse_features": False},
        {"batch_prior": True},
    ],
)
def test_each_ablation_changes_the_loss(ablation, model_folder):
    batch = labeled_batch(AutoProcessor.from_pretrained(model_folder))
    full, ablated = (
        AutoModel.from_pretrained(model_folder, **s)(**batch).loss for s in ({}, ablation)
    )
    assert ablated.isfinite() and ablated != full


def test_the_loss_is_eq_10_over_the_prior(backbones):
    model, processor = tiny.extractor(backbones["bert"])
    batch = labeled_batch(processor)
    output = model(**batch)
    torch.testing.assert_close(output.loss, nnpu_loss(output.logits, batch["labels"], 0.02) / 0.02)
    assert output.logits[batch["labels"] >= 0].sigmoid().mean().item() == pytest.approx(
        0.02, rel=0.2
    )


def test_only_the_unbiased_loss_goes_below_zero(backbones):
    logits, labels = torch.tensor([9.0, -9.0]), torch.tensor([1, 0])
    unbiased, clamped = (
        tiny.extractor(backbones["bert"], loss=x)[0].train() for x in ("upu", "nnpu")
    )
    assert unbiased._risk(logits, labels) < 0 < clamped._risk(logits, labels)
    assert clamped.corrected_batches == clamped.risk_batches == 1


@pytest.mark.parametrize("batch_prior", [False, True])
def test_a_batch_without_answers_has_a_finite_loss(batch_prior, backbones):
    model, processor = tiny.extractor(backbones["bert"], batch_prior=batch_prior)
    encoded = processor.encode_dataset([{"context": "The dam opened.", "spans": []}])
    assert model(**ScopeCollator()(list(encoded))).loss.isfinite()


def test_the_prior_in_its_three_forms():
    config = ScopeConfig(labeled_prior=0.002, missing_rate=0.75)
    assert (config.prior_scale, config.prior) == (4, 0.008)
    assert ScopeConfig(prior=0.01, missing_rate=0.75).labeled_prior == 0.0025


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"prior": 1.2}, "prior must lie between"),
        ({"labeled_prior": 0.6}, "prior must lie between"),
        ({"missing_rate": 1.0}, "missing_rate"),
        ({"loss": "hinge"}, "loss must be one of"),
        ({"edge_kinds": ["magic"]}, "edge_kinds"),
        ({"graph_heads": 7}, "graph_heads"),
        ({"max_span_width": 0}, "max_span_width"),
        ({"format_version": 2}, "upgrade hf-scope"),
    ],
)
def test_bad_settings_are_named_also_as_overrides(settings, message, model_folder):
    with pytest.raises(ValueError, match=message):
        ScopeConfig(**settings)
    with pytest.raises(ValueError, match=message):
        ScopeModel.from_pretrained(model_folder, **settings)


def test_a_backbone_is_not_taken_for_a_model(backbones, model_folder):
    with pytest.raises(ValueError, match="not a SCOPE model"):
        ScopeModel.from_pretrained(backbones["bert"])
    with pytest.raises(ValueError, match="not an encoder"):
        ScopeModel.from_encoder_pretrained(model_folder)
    with pytest.raises(ValueError, match="no setting graph_layer"):
        ScopeModel.from_encoder_pretrained(backbones["bert"], graph_layer=1)


def test_a_half_precision_backbone_is_trained_in_float32(backbones, tmp_path):
    AutoModel.from_pretrained(backbones["bert"]).half().save_pretrained(tmp_path)
    model = ScopeModel.from_encoder_pretrained(tmp_path)
    assert {weight.dtype for weight in model.parameters()} == {torch.float32}


def test_the_nested_config_cannot_bring_code(model_folder, tmp_path):
    folder = Path(shutil.copytree(model_folder, tmp_path / "model"))
    config = json.loads((folder / "config.json").read_text())
    config["encoder_config"] |= {
        "trust_remote_code": True,
        "auto_map": {"AutoModel": "other.Model"},
    }
    (folder / "config.json").write_text(json.dumps(config))
    (folder / "other.py").write_text("raise RuntimeError('this must not run')")
    assert type(AutoModel.from_pretrained(folder).encoder).__name__ == "RobertaModel"


def test_a_card_that_someone_wrote_is_kept(model_folder, tmp_path):
    (tmp_path / "README.md").write_text("Mine")
    AutoModel.from_pretrained(model_folder).save_pretrained(tmp_path)
    assert (tmp_path / "README.md").read_text() == "Mine"
    assert "answer-extraction" in Path(model_folder, "README.md").read_text()
