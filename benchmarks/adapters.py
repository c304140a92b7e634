"""Train a LoRA adapter on a stock architecture with the stock Trainer, resumably."""

from pathlib import Path
from typing import Any

import torch
from datasets import Dataset
from transformers import Trainer, TrainingArguments

from hf_scope.training.parameters import add_lora, frozen_in_bfloat16
from hf_scope.training.resuming import hardware_arguments, train_or_resume


def train_adapter(
    model: Any, lora: Any, dataset: Dataset, collator: Any, work: Path, **settings: Any
) -> Any:
    """The model with the trained adapter merged in. `settings` go to `TrainingArguments`."""
    torch.manual_seed(0)
    adapted = add_lora(model, lora)
    arguments = TrainingArguments(
        output_dir=str(work),
        train_sampling_strategy="group_by_length",
        warmup_steps=0.05,
        logging_steps=50,
        save_steps=100,
        save_total_limit=2,
        seed=0,
        **hardware_arguments("auto"),
        **settings,
    )
    trainer = Trainer(model=adapted, args=arguments, train_dataset=dataset, data_collator=collator)
    with frozen_in_bfloat16(adapted, enabled=arguments.bf16):
        train_or_resume(trainer)
    return trainer.accelerator.unwrap_model(adapted, keep_fp32_wrapper=False).merge_and_unload()
