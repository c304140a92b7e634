"""Questions from a sequence-to-sequence model."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from transformers import AutoModelForSeq2SeqLM

from hf_scope.backends.ctranslate import CTranslateModel
from hf_scope.backends.devices import resolve_dtype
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
        if temperature and dtype == torch.int8:  # CTranslate2 cannot be seeded for each passage.
            dtype = resolve_dtype("auto", device)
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

    def _generate(self, batch: list[tuple[Answer, list[int]]], count: int) -> list[list[str]]:
        search = self.model.search if isinstance(self.model, CTranslateModel) else self._search
        found: Any = search(
            [ids for _, ids in batch],
            beams=max(count, _LEAST_BEAMS),
            count=count,
            max_tokens=MAX_QUESTION_TOKENS,
        )
        return [
            [self._question(answer, ids, confidence) for ids, confidence in own]
            for (answer, _), own in zip(batch, found, strict=True)
        ]

    def _question(self, answer: Answer, ids: list[int], confidence: float | None) -> str:
        decoded = self.tokenizer.decode(ids, skip_special_tokens=True).strip()
        question = self.prompts.restore_spelling(decoded, answer)
        return question if confidence is None else ScoredQuestion(question, confidence)

    @torch.inference_mode()
    def _search(
        self, prompts: list[list[int]], *, beams: int, count: int, max_tokens: int
    ) -> list[list[tuple[list[int], float | None]]]:
        search: dict[str, Any] = {"num_beams": 1, "temperature": self.temperature}
        if not self.temperature:
            search = {"num_beams": beams, "length_penalty": 1.0, "early_stopping": True}
        inputs = self.tokenizer.pad({"input_ids": prompts}, return_tensors="pt")
        output = self.model.generate(
            **inputs.to(self.model.device),
            do_sample=bool(self.temperature),
            num_return_sequences=count,
            max_new_tokens=max_tokens,
            return_dict_in_generate=True,
            output_scores=not self.temperature,
            **search,
        )
        sequences = output.sequences.tolist()
        confidences = (
            [None] * len(sequences) if self.temperature else output.sequences_scores.exp().tolist()
        )
        return list(batched(zip(sequences, confidences, strict=True), count))
