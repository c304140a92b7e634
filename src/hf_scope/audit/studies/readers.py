"""Train a reader with the stock Trainer, and let it answer."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import torch
from transformers import (
    AutoModelForQuestionAnswering,
    AutoTokenizer,
    DataCollatorWithPadding,
    Trainer,
    TrainerCallback,
    TrainingArguments,
)

from hf_scope.audit.examples import Row
from hf_scope.audit.scoring import Score, score_answer
from hf_scope.audit.studies.features import Window, best_span, windows
from hf_scope.audit.studies.settings import ReaderRecipe
from hf_scope.backends.devices import resolve_device, resolve_dtype
from hf_scope.pretrained.loading import locate
from hf_scope.text.batching import by_length
from hf_scope.training.resuming import hardware_arguments, train_or_resume

SAVE_STEPS = 200
_BATCH_SIZE = 16


class StudyReader:
    """Unlike the harvester's reader it always answers, as the paper's do."""

    def __init__(self, recipe: ReaderRecipe, device: str) -> None:
        self.recipe, self.device = recipe, device
        self.location = locate(recipe.backbone)
        self.tokenizer = AutoTokenizer.from_pretrained(self.location, trust_remote_code=False)

    def windows(self, row: Row) -> list[Window]:
        return list(windows(row, self.tokenizer, self.recipe.max_tokens, self.recipe.stride))

    def train(
        self, rows: Sequence[Row], seed: int, work: Path, callbacks: Sequence[TrainerCallback] = ()
    ) -> Any:
        """The trained model. The run goes on from the last checkpoint in `work`, if any."""
        torch.manual_seed(seed)
        arguments = TrainingArguments(
            output_dir=str(work),
            num_train_epochs=self.recipe.epochs,
            per_device_train_batch_size=self.recipe.batch_size,
            learning_rate=self.recipe.learning_rate,
            warmup_steps=self.recipe.warmup,
            train_sampling_strategy="group_by_length",
            logging_steps=100,
            save_steps=SAVE_STEPS,
            save_total_limit=2,
            seed=seed,
            **hardware_arguments(self.device),
        )
        trainer = Trainer(
            model=self._new_model(),
            args=arguments,
            train_dataset=[window.labeled() for row in rows for window in self.windows(row)],
            data_collator=DataCollatorWithPadding(self.tokenizer, pad_to_multiple_of=4),
            callbacks=list(callbacks),
        )
        train_or_resume(trainer)
        return trainer.accelerator.unwrap_model(trainer.model, keep_fp32_wrapper=False)

    def load(self, folder: Path) -> Any:
        device = resolve_device(self.device)
        model = AutoModelForQuestionAnswering.from_pretrained(
            folder, dtype=resolve_dtype("auto", device)
        )
        return model.to(device).eval()

    def score(self, model: Any, rows: Sequence[Row]) -> list[Score]:
        own = [self.windows(row) for row in rows]

        def spans(batch: list[Window]) -> Iterator[tuple[float, int, int]]:
            output = self.run(model, batch)
            logits = torch.stack([output.start_logits, output.end_logits], dim=1)
            return map(best_span, batch, logits.float().cpu().numpy())

        flat = [window for some in own for window in some]
        found = iter(by_length(spans, flat, lambda window: window.context.stop, _BATCH_SIZE))
        best = [max((next(found) for _ in some), default=(0.0, 0, 0)) for some in own]
        return [
            score_answer(row["context"][start:end], row["answers"]["text"])
            for row, (_, start, end) in zip(rows, best, strict=True)
        ]

    @torch.no_grad()
    def run(self, model: Any, batch: Sequence[Window], **options: Any) -> Any:
        inputs = [window.inputs for window in batch]
        padded = self.tokenizer.pad(inputs, padding_side="right", return_tensors="pt")
        return model(**padded.to(model.device), **options)

    def _new_model(self) -> Any:
        on_cpu = resolve_device(self.device).type == "cpu"
        model = AutoModelForQuestionAnswering.from_pretrained(
            self.location,
            dtype=torch.float32,
            trust_remote_code=False,
            attn_implementation="eager" if on_cpu else None,  # SDPA's backward is slow there.
        )
        if self.recipe.light:
            model.get_input_embeddings().requires_grad_(False)
            for module in model.modules():
                if isinstance(module, torch.nn.Dropout):
                    module.p = 0.0
        return model
