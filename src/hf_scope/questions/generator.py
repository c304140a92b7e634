"""Questions from a sequence-to-sequence model."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from transformers import AutoModelForSeq2SeqLM

from hf_scope.pretrained.loading import load_stock
from hf_scope.questions.prompts import HIGHLIGHT, PromptEncoder, PromptFormat
from hf_scope.questions.protocols import Answer
from hf_scope.text.batching import by_length

MAX_QUESTION_TOKENS = 48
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
        """By beam search with `num_questions` beams, or by sampling if there is a temperature."""
        questions = by_length(
            lambda batch: self._generate(batch, num_questions),
            [self.prompts.encode(answer) for answer in answers],
            len,
            max(_SEQUENCES_AT_ONCE // num_questions, 1),
        )
        return [
            [self.prompts.restore_spelling(question, answer) for question in own]
            for answer, own in zip(answers, questions, strict=True)
        ]

    @torch.inference_mode()
    def _generate(self, prompts: list[list[int]], count: int) -> list[list[str]]:
        search: dict[str, Any] = {"do_sample": False, "num_beams": count}
        if self.temperature:
            search = {"do_sample": True, "num_beams": 1, "temperature": self.temperature}
        inputs = self.tokenizer.pad({"input_ids": prompts}, return_tensors="pt")
        output = self.model.generate(
            **inputs.to(self.model.device),
            num_return_sequences=count,
            max_new_tokens=MAX_QUESTION_TOKENS,
            **search,
        )
        texts = [t.strip() for t in self.tokenizer.batch_decode(output, skip_special_tokens=True)]
        return [texts[first : first + count] for first in range(0, len(texts), count)]
