"""A whole training run: encode, estimate the prior, train, tune the threshold, save."""

import json
import logging
import shutil
from dataclasses import asdict
from pathlib import Path
from typing import Any

from datasets import Dataset
from datasets.fingerprint import Hasher
from transformers import Trainer, TrainerCallback, TrainingArguments

from hf_scope.extractor.collator import ScopeCollator
from hf_scope.extractor.modeling import ScopeModel
from hf_scope.extractor.processing import ScopeProcessor
from hf_scope.training.metrics import span_metrics
from hf_scope.training.parameters import frozen_in_bfloat16, make_optimizer, prepare_encoder
from hf_scope.training.prior import estimate_prior
from hf_scope.training.resuming import claim_run, hardware_arguments, train_or_resume
from hf_scope.training.settings import Recipe

logger = logging.getLogger(__name__)

_FEW_ROWS = 50


def train_extractor(
    model: ScopeModel,
    processor: ScopeProcessor,
    train: Dataset,
    tuning: Dataset,
    output: Path,
    recipe: Recipe,
    *,
    resume: bool = False,
    parse_cache: Path | None = None,
) -> dict[str, Any]:
    """Train on rows of `context` and `spans`, save to `output`, and return the run's summary."""
    data = Hasher.hash(
        [list(rows[name]) for rows in (train, tuning) for name in ("context", "spans")]
    )
    work = claim_run(
        output, {**model.config.to_diff_dict(), **asdict(recipe), "data": data}, resume
    )
    encoded, encoded_tuning = (
        processor.encode_dataset(rows, parse_cache=parse_cache or work / "parses.sqlite")
        for rows in (train, tuning)
    )
    model.config.labeled_prior = model.config.labeled_prior or estimate_prior(encoded)
    model.config.check()
    logger.info(
        "Of the candidate spans, π′ = %.5f are labelled, and π = %.5f are taken to be answers",
        model.config.labeled_prior,
        model.config.prior,
    )
    if len(tuning) < _FEW_ROWS:
        logger.warning("Only %d rows are held out: threshold and scores will be rough", len(tuning))
    return fit(model, processor, encoded, encoded_tuning, output, work, recipe)


def fit(
    model: ScopeModel,
    processor: ScopeProcessor,
    encoded: Dataset,
    tuning: Dataset,
    output: Path,
    work: Path,
    recipe: Recipe,
    trainer_class: type[Trainer] = Trainer,
) -> dict[str, Any]:
    """The part of `train_extractor` that follows encoding. Checkpoints go to `work`."""
    prepare_encoder(model, recipe)
    arguments = TrainingArguments(
        output_dir=str(work),
        num_train_epochs=recipe.epochs,
        per_device_train_batch_size=recipe.batch_size,
        per_device_eval_batch_size=recipe.batch_size,
        train_sampling_strategy="group_by_length",
        warmup_steps=0.05,
        eval_strategy="epoch",
        logging_steps=100,
        save_steps=recipe.save_steps,
        save_total_limit=2,
        seed=recipe.seed,
        remove_unused_columns=False,
        ddp_find_unused_parameters=False,
        **hardware_arguments(recipe.device),
    )
    if arguments.use_cpu:
        model.encoder.set_attn_implementation("eager")  # Its backward pass is the faster there.
    trainer = trainer_class(
        model=model,
        args=arguments,
        train_dataset=encoded,
        eval_dataset=tuning,
        compute_metrics=span_metrics(tuning, min_spans=recipe.min_spans),
        optimizers=(make_optimizer(model, recipe), None),
        callbacks=[CorrectionLogger(), _PlainAfter(recipe.plain_after)],
        data_collator=ScopeCollator(pad_to_multiple_of=_safe_multiple(processor)),
    )
    with frozen_in_bfloat16(model, enabled=arguments.bf16):
        train_or_resume(trainer)
        history = [entry for entry in trainer.state.log_history if "eval_f1" in entry]
        fresh = history and history[-1]["step"] == trainer.state.global_step
        scores = history[-1] if fresh else trainer.evaluate()

    model.config.threshold = scores["eval_threshold"]
    names = ("precision", "recall", "f1", "avg_spans", "threshold")
    summary = {
        **{name: scores[f"eval_{name}"] for name in names},
        "labeled_prior": model.config.labeled_prior,
        "prior": model.config.prior,
        "labels": sum(encoded["num_spans"]),
        "unreachable_labels": sum(encoded["num_unreachable"]),
        "steps": trainer.state.global_step,
    }
    if trainer.is_world_process_zero():
        trainer.accelerator.unwrap_model(model, keep_fp32_wrapper=False)
        if recipe.lora_rank:
            model.encoder = model.encoder.merge_and_unload()
        model.save_pretrained(output)
        processor.save_pretrained(output)
        record = {"format_version": 1, "recipe": asdict(recipe), **summary}
        (output / "training.json").write_text(json.dumps(record, indent=2), encoding="utf-8")
        shutil.rmtree(work)
        logger.info("Saved the model in %s", output)
    return summary


class CorrectionLogger(TrainerCallback):
    """Logs `negative_risk_rate`, the share of batches whose negative risk fell below zero."""

    def on_log(self, args: Any, state: Any, control: Any, **kwargs: Any) -> None:
        model = kwargs["model"]
        if model.risk_batches:
            rate = model.corrected_batches / model.risk_batches
            kwargs["logs"]["negative_risk_rate"] = state.log_history[-1]["negative_risk_rate"] = (
                rate
            )
            model.risk_batches = model.corrected_batches = 0


class _PlainAfter(TrainerCallback):
    """From a given step on, use plain cross-entropy: late nnPU corrections blur the ranking."""

    def __init__(self, step: int | None) -> None:
        self.step = step

    def on_step_begin(self, args: Any, state: Any, control: Any, **kwargs: Any) -> None:
        config = kwargs["model"].config
        self.configured = config.loss
        if self.step is not None and state.global_step >= self.step:
            config.loss = "plain"

    def on_step_end(self, args: Any, state: Any, control: Any, **kwargs: Any) -> None:
        kwargs["model"].config.loss = self.configured  # What is saved is what fine-tuning uses.


def _safe_multiple(processor: ScopeProcessor) -> int:
    """Padding must not take a full window past the encoder's last position."""
    return 1 if processor.max_window_tokens % 8 else 8
