import json
import sys

import numpy as np
import pytest
import torch
from datasets import Dataset
from safetensors.torch import load_file
from transformers import AutoConfig, EvalPrediction, pipeline

import hf_scope
from hf_scope.training import run
from hf_scope.training.splits import split_tuning
from support import tiny
from support.processes import ROOT, python

HEAD = [word for name in ("graph_size=16", "pointer_size=16") for word in ("--set", name)]
CONTEXT = "The mill opened in 1910."


@pytest.fixture(scope="module")
def encoded(extract):
    spans = [tiny.span(CONTEXT, text) for text in ("The mill", "1910", "191")]
    return extract.processor.encode_dataset([{"context": CONTEXT, "spans": spans}])


def test_labels_and_the_prior(encoded):
    assert np.argwhere(np.array(encoded[0]["labels"]) == 1).tolist() == [[0, 1], [4, 0]]
    assert (encoded[0]["num_spans"], encoded[0]["num_unreachable"]) == (3, 1)
    assert hf_scope.estimate_prior(encoded) == 2 / 21  # Six words have 21 spans.


def test_span_metrics_tunes_the_threshold_and_counts_unreachable_answers(encoded):
    labels = np.array(encoded["labels"])
    logits = np.where(labels == -100, -100.0, -8.0)
    logits[0, 0, 1], logits[0, 1, 0], logits[0, 4, 0], logits[0, 2, 0] = 3, 2, -1, -2
    prediction = EvalPrediction(predictions=logits, label_ids=labels)
    tuned = hf_scope.span_metrics(encoded)(prediction)
    assert (tuned["precision"], tuned["recall"], tuned["avg_spans"]) == (1, 2 / 3, 2)
    assert 0.12 < tuned["threshold"] < 0.26
    assert hf_scope.span_metrics(encoded, threshold=0.5)(prediction)["avg_spans"] == 1
    assert hf_scope.span_metrics(encoded, min_spans=3)(prediction)["precision"] == 2 / 3


def test_a_misplaced_answer_names_its_row(extract):
    rows = [{"id": "b", "context": CONTEXT, "spans": [{"text": "dam", "start": 4, "end": 7}]}]
    with pytest.raises(ValueError, match=r"row 0 \(id b\): the answer 'dam' is not at its offset"):
        extract.processor.encode_dataset(rows)
    with pytest.raises(ValueError, match="encode_dataset"):
        hf_scope.estimate_prior(Dataset.from_list(rows))


def test_every_twentieth_title_is_for_tuning():
    train, tuning = split_tuning(Dataset.from_dict({"title": [f"{n:02}" for n in range(45)] * 2}))
    assert set(tuning["title"]) == {"00", "20", "40"}
    assert (len(train), len(tuning)) == (84, 6)


def test_a_new_model_learns_and_can_be_fine_tuned(cli, backbones, rows_file, tmp_path):
    new, tuned = tmp_path / "new", tmp_path / "tuned"
    options = ("--epochs", 12, "--head-learning-rate", 0.02, *HEAD)
    status, output, messages = cli(
        "train", rows_file, "--backbone", backbones["bert"], "-o", new, *options
    )
    assert status == 0 and "negative_risk_rate" in messages
    assert AutoConfig.from_pretrained(new).threshold == json.loads(output)["threshold"]
    assert json.loads(cli("evaluate", rows_file, "--model", new)[1])["f1"] > 0.9

    options = ("--epochs", 1, "--missing-rate", 0.75, "--lora-rank", 2, "--frozen-layers", 1)
    summary = json.loads(cli("train", rows_file, "--model", new, "-o", tuned, *options)[1])
    assert summary["prior"] == 4 * summary["labeled_prior"]
    before, after = (load_file(folder / "model.safetensors") for folder in (new, tuned))
    assert before.keys() == after.keys()
    changed = [name for name in before if not torch.equal(before[name], after[name])]
    assert any("layer.1." in name for name in changed)
    assert not any("layer.0." in name or "embeddings" in name for name in changed)


def test_a_missing_lora_extra_is_named_before_any_work(cli, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "peft", None)
    options = ("--model", tmp_path / "none", "--lora-rank", 2, "-o", tmp_path / "out")
    status, _, messages = cli("train", tmp_path / "none.jsonl", *options)
    assert status == 2 and "'lora' extra" in messages


@pytest.mark.parametrize(("lora", "stop"), [(0, 4), (2, 4), (0, 5)])
def test_a_resumed_run_equals_an_unbroken_one(
    lora, stop, cli, backbones, rows_file, tmp_path, monkeypatch
):
    def train(name, *more):
        options = ("--epochs", 3, "--save-steps", 1, "--lora-rank", lora, *HEAD, *more)
        return cli(
            "train", rows_file, "--backbone", backbones["bert"], "-o", tmp_path / name, *options
        )

    def interrupt(self, args, state, control, **kwargs):
        if state.global_step == stop:
            raise KeyboardInterrupt

    assert train("whole")[0] == 0
    assert "is not empty" in train("whole")[2]
    with monkeypatch.context() as patch:
        patch.setattr(run.CorrectionLogger, "on_step_end", interrupt)
        assert train("broken")[0] == 130
    assert "--resume" in train("broken")[2]
    assert "changed since it began: seed" in train("broken", "--resume", "--seed", 1)[2]
    status, _, messages = train("broken", "--resume")
    assert status == 0 and "step 2:" not in messages
    weights = (load_file(tmp_path / name / "model.safetensors") for name in ("whole", "broken"))
    torch.testing.assert_close(*weights)


def test_a_run_can_finish_on_the_plain_loss(cli, backbones, rows_file, tmp_path):
    def train(name, *options):
        start = ("--backbone", backbones["bert"], "--epochs", 2, *HEAD)
        assert cli("train", rows_file, *start, "-o", tmp_path / name, *options)[0] == 0
        return load_file(tmp_path / name / "model.safetensors")["pointer.output.weight"]

    plain = train("plain", "--loss", "plain")
    assert torch.equal(train("at once", "--plain-after", 0), plain)
    assert not torch.equal(train("later", "--plain-after", 2), plain)
    assert AutoConfig.from_pretrained(tmp_path / "later").loss == "nnpu"


def test_a_bad_prior_is_one_line(cli, backbones, rows_file, tmp_path):
    result = cli(
        "train", rows_file, "--backbone", backbones["bert"], "--prior", 1.5, "-o", tmp_path / "m"
    )
    assert result == (
        2,
        "",
        "hf-scope: the prior must lie between 0 and 1, both excluded, got 1.5\n",
    )


def test_two_processes_train_one_model(backbones, rows_file, tmp_path):
    launch = ("-m", "torch.distributed.run", "--nproc-per-node", 2, "--rdzv-backend", "c10d")
    launch += ("--rdzv-endpoint", "127.0.0.1:0", "--local-addr", "127.0.0.1", "-m", "hf_scope_cli")
    options = ("--backbone", backbones["bert"], "--epochs", 2, "--batch-size", 4, "--device", "cpu")
    output = tmp_path / "model"
    done = python(
        *launch, "train", rows_file, *options, *HEAD, "-o", output, env={"GLOO_SOCKET_IFNAME": "lo"}
    )
    assert json.loads(done.stdout)["steps"] == 4  # 16 rows, twice, 8 to a step.
    assert pipeline("answer-extraction", model=str(output))(CONTEXT, threshold=0)


def test_the_trainer_example(model_folder, rows_file, tmp_path):
    with rows_file.open("a") as file:
        row = {"context": CONTEXT, "spans": [tiny.span(CONTEXT, "191")]}
        file.write(2 * (json.dumps(row) + "\n"))
    done = python(
        ROOT / "examples/fine_tune_with_trainer.py", rows_file, tmp_path / "out", model_folder
    )
    assert "1 of 17 labels could not be used" in done.stdout
    config = pipeline("answer-extraction", model=str(tmp_path / "out")).model.config
    assert config.threshold > 0 and config.labeled_prior != tiny.HEAD["labeled_prior"]


def test_the_accelerate_example(backbones, rows_file, tmp_path):
    python(
        ROOT / "examples/train_with_accelerate.py", rows_file, tmp_path / "out", backbones["bert"]
    )
    assert pipeline("answer-extraction", model=str(tmp_path / "out"))(CONTEXT, threshold=0)
