"""Questions from a sequence-to-sequence model."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from transformers import AutoModelForSeq2SeqLM

from hf_scope.pretrained.loading import load_stock
from hf_scope.questions.prompts import HIGHLIGHT, PromptEncoder, PromptFormat
from hf_scope.questions.protocols import Answer, ScoredQuestion
from hf_scope.text.batching import batched, by_length

MAX_QUESTION_TOKENS = 48
_LEAST_BEAMS = 4  # A greedy search garbles more questions.
_SEQUENCES_AT_ONCE = 40


class Seq2SeqGenerator:
    """The input format is the config's `question_prompt`, or else the `<hl>` format."""

    def __init__(
        self, name: str | Path, device: torch.device, dtype: torch.dtype, temperature: float = 0.0
    ) -> None:
        self.name, self.temperature = str(name), temperature
        self.model, self.tokenizer = load_stock(
            AutoModelForSeq2SeqLM, name, "generator", device, dtype
        )
        saved = getattr(self.model.config, "question_prompt", None)
        self.prompts = PromptEncoder(self.tokenizer, PromptFormat(**saved) if saved else HIGHLIGHT)

    def generate(self, answers: Sequence[Answer], num_questions: int) -> list[list[str]]:
        """By beam search, or by sampling if there is a temperature."""
        return by_length(
            lambda batch: self._generate(batch, num_questions),
            [(answer, self.prompts.encode(answer)) for answer in answers],
            lambda item: len(item[1]),
            max(_SEQUENCES_AT_ONCE // max(num_questions, _LEAST_BEAMS), 1),
        )

    @torch.inference_mode()
    def _generate(self, batch: list[tuple[Answer, list[int]]], count: int) -> list[list[str]]:
        search: dict[str, Any] = {
            "do_sample": True,
            "num_beams": 1,
            "temperature": self.temperature,
        }
        if not self.temperature:
            search = {"do_sample": False, "num_beams": max(count, _LEAST_BEAMS)}
            search |= {"length_penalty": 1.0, "early_stopping": True, "output_scores": True}
        inputs = self.tokenizer.pad({"input_ids": [ids for _, ids in batch]}, return_tensors="pt")
        output = self.model.generate(
            **inputs.to(self.model.device),
            num_return_sequences=count,
            max_new_tokens=MAX_QUESTION_TOKENS,
            return_dict_in_generate=True,
            **search,
        )
        decoded = self.tokenizer.batch_decode(output.sequences, skip_special_tokens=True)
        questions = [
            self.prompts.restore_spelling(text.strip(), batch[number // count][0])
            for number, text in enumerate(decoded)
        ]
        if not self.temperature:
            questions = list(map(ScoredQuestion, questions, output.sequences_scores.exp().tolist()))
        return list(batched(questions, count))
