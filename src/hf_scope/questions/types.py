"""What a question asks for, in the coarse classes of Li and Roth (2002)."""

from collections.abc import Sequence
from pathlib import Path

import torch
from transformers import AutoModelForSequenceClassification

from hf_scope.backends.devices import resolve_device, resolve_dtype
from hf_scope.pretrained.loading import load_stock
from hf_scope.text.batching import by_length
from hf_scope.text.cleaning import one_line

QUESTION_TYPES = ("HUM", "LOC", "ENTY", "DESC", "NUM")
MAX_TOKENS = 128
_BATCH_SIZE = 64


class QuestionClassifier:
    """A sequence classifier whose labels include `QUESTION_TYPES`. Any other label is ignored."""

    def __init__(
        self,
        name: str | Path = "types",
        device: str | torch.device = "auto",
        dtype: torch.dtype | None = None,
    ) -> None:
        self.name, device = str(name), resolve_device(device)
        dtype = dtype or resolve_dtype("auto", device)
        self.model, self.tokenizer = load_stock(
            AutoModelForSequenceClassification, name, "question classifier", device, dtype
        )
        columns = {label: column for column, label in self.model.config.id2label.items()}
        if missing := [label for label in QUESTION_TYPES if label not in columns]:
            raise ValueError(
                f"{name} cannot be the question classifier: it has no label {', '.join(missing)}"
            )
        self._columns = [columns[label] for label in QUESTION_TYPES]

    def classify(self, questions: Sequence[str]) -> list[str]:
        """A question longer than `MAX_TOKENS` is judged by its opening."""
        if not questions:
            return []
        ids = self.tokenizer(
            list(map(one_line, questions)),
            truncation=True,
            max_length=min(MAX_TOKENS, self.tokenizer.model_max_length),
            split_special_tokens=True,
        )["input_ids"]
        return by_length(self._types, ids, len, _BATCH_SIZE)

    @torch.inference_mode()
    def _types(self, ids: list[list[int]]) -> list[str]:
        inputs = self.tokenizer.pad({"input_ids": ids}, padding_side="right", return_tensors="pt")
        logits = self.model(**inputs.to(self.model.device)).logits[:, self._columns]
        return [QUESTION_TYPES[best] for best in logits.argmax(dim=1).tolist()]
