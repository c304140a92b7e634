import json

import numpy as np
import pytest
import torch

from hf_scope.backends import engines
from hf_scope.backends.devices import resolve_dtype
from hf_scope.backends.engines import choose_hardware, engine_name
from hf_scope.pretrained.loading import load_extractor
from hf_scope.questions.parts import Parts
from hf_scope.questions.protocols import Answer
from support import awkward, tiny
from support.processes import ROOT, python

LIGHTHOUSE = (ROOT / "examples/texts/eddystone.txt").read_text(encoding="utf-8")


@pytest.fixture
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setattr("hf_scope.backends.cache.cached_assets_path", lambda *_, **__: tmp_path)


@pytest.mark.parametrize(
    ("features", "dtype"),
    [
        (["sse4a", "avx512_bf16"], torch.bfloat16),
        (["amx_bf16", "avx512_bf16"], torch.bfloat16),
        (["avx512_bf16"], torch.float32),
        (["sse4a"], torch.float32),
    ],
)
def test_bfloat16_is_chosen_only_where_it_is_faster(features, dtype, monkeypatch):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: dict.fromkeys(features, True))
    assert resolve_dtype("auto", torch.device("cpu")) == dtype


def test_the_default_is_int8_where_it_can_be(monkeypatch):
    assert choose_hardware("cpu")[1] != torch.int8  # The tests set HF_SCOPE_BACKEND.
    monkeypatch.delenv("HF_SCOPE_BACKEND")
    assert choose_hardware("cpu")[1] == torch.int8
    assert choose_hardware("cpu", "float32")[1] == torch.float32
    assert choose_hardware("cpu", backend="torch")[1] != torch.int8
    with pytest.raises(ValueError, match="takes no precision"):
        choose_hardware("cpu", "float32", "int8")
    monkeypatch.setattr(engines, "_FAST_EXTRA", ("not_installed",))
    assert choose_hardware("cpu")[1] != torch.int8
    with pytest.raises(ImportError, match="'fast' extra"):
        choose_hardware(backend="int8")


@pytest.mark.parametrize("shape", ["bert", "roberta", "distilbert"])
def test_a_converted_extractor_serves_any_length(shape, backbones, tmp_path, own_cache):
    for part in tiny.extractor(backbones[shape]):
        part.save_pretrained(tmp_path / "model")
    plain, fast = (load_extractor(tmp_path / "model", "cpu", name) for name in ("torch", "int8"))
    texts = ["One", awkward.SYMBOLS, LIGHTHOUSE]
    windows = [window for own in plain.processor.encode_texts(texts) for window in own]
    together = fast.logits(windows)
    for window, ours, theirs in zip(windows, together, plain.logits(windows), strict=True):
        np.testing.assert_allclose(ours, theirs[: len(ours)], atol=2e-3)
        assert np.array_equal(fast.logits([window])[0], ours)


def test_a_retrained_folder_is_converted_again(backbones, tmp_path, own_cache):
    def first_logit(bias):
        model, processor = tiny.extractor(backbones["bert"])
        model.pointer.output.bias.data.fill_(bias)
        for part in (model, processor):
            part.save_pretrained(tmp_path / "model")
        fast = load_extractor(tmp_path / "model", "cpu", "int8")
        return fast.logits(processor.encode_texts(["One"])[0])[0][0, 0]

    assert [first_logit(-5), first_logit(5)] == pytest.approx([-5, 5], abs=0.5)


def test_the_summary_names_what_ran(cli, backbones, tmp_path, own_cache):
    (tmp_path / "a.txt").write_text("The mill opened in 1910.")
    for shape, engine in (("bert", "ONNX Runtime int8"), ("modernbert", "torch float32 on cpu")):
        for part in tiny.extractor(backbones[shape]):
            part.save_pretrained(tmp_path / shape)
        words = "--model", tmp_path / shape, "--backend", "int8"
        assert f"back end: {engine}" in cli("extract", tmp_path / "a.txt", *words)[2]


def test_the_shipped_extractor_agrees_across_back_ends(cli, tmp_path):
    (tmp_path / "a.txt").write_text(LIGHTHOUSE, encoding="utf-8")
    options = "--threshold", 0, "--top-k", 3, "--backend"
    plain, fast = (
        json.loads(cli("extract", tmp_path / "a.txt", *options, name)[1])["spans"]
        for name in ("torch", "int8")
    )
    assert fast == [span | {"score": pytest.approx(span["score"], abs=0.02)} for span in plain]


def test_the_shipped_parts_agree_across_back_ends():
    text = awkward.TWO_YEARS
    answer = Answer(text, len(text) - 5, len(text) - 1)
    results = []
    for parts in (Parts(backend="int8"), Parts(precision="float32")):
        ((question,),) = parts.ask([answer], 1)
        reading = parts.read([question], text)[question]
        assert "bakery" in question
        assert reading["answer"] == (answer.start, answer.end)
        scores = [question.confidence, *parts.worthiness(text, [0, answer.start])]
        results.append((engine_name(parts.generator.model), scores))
    assert results[0] == ("CTranslate2 int8", pytest.approx(results[1][1], abs=0.05))


def test_help_imports_no_torch():
    imports = python("-X", "importtime", "-m", "hf_scope_cli", "harvest", "--help").stderr
    assert "hf_scope_cli.main" in imports
    assert " torch" not in imports
