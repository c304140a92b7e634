"""Sentence salience in the manner of BERTSum (Liu and Lapata, 2019)."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean
from typing import Any

import torch
from transformers import AutoModelForTokenClassification

from hf_scope.pretrained.loading import load_stock
from hf_scope.text.batching import batched, by_length
from hf_scope.text.cleaning import one_line

MAX_TOKENS = 256


@dataclass
class SentenceWindow:
    """`places` holds the index of each sentence in the window, with the range of its tokens."""

    continues: bool
    input_ids: list[int] = field(default_factory=list)
    places: list[tuple[int, slice]] = field(default_factory=list)

    def inputs(self, config: Any) -> dict[str, list[int]]:
        """The token type tells a later window from a document's opening, which counts for more."""
        inputs = {"input_ids": self.input_ids}
        if getattr(config, "type_vocab_size", 0) > 1:
            inputs["token_type_ids"] = [int(self.continues)] * len(self.input_ids)
        return inputs


def sentence_windows(sentences: Sequence[str], tokenizer: Any) -> list[SentenceWindow]:
    """[CLS] sentence [SEP] [CLS] sentence [SEP] ...; an overlong sentence goes in pieces."""
    limit = min(MAX_TOKENS, tokenizer.model_max_length)
    windows: list[SentenceWindow] = []
    for index, sentence in enumerate(sentences):
        ids = tokenizer.encode(
            one_line(sentence), add_special_tokens=False, split_special_tokens=True, verbose=False
        )
        for piece in list(batched(ids, limit - 2)) or [[]]:
            if not windows or len(windows[-1].input_ids) + len(piece) + 2 > limit:
                windows.append(SentenceWindow(continues=bool(windows)))
            first = len(windows[-1].input_ids)
            windows[-1].input_ids += [tokenizer.cls_token_id, *piece, tokenizer.sep_token_id]
            windows[-1].places.append((index, slice(first, len(windows[-1].input_ids))))
    return windows


class SalienceModel:
    """A token classifier whose label 1 means "in the summary", averaged over each sentence.

    BERTSum reads a sentence's [CLS] alone, but a sentence encoder such as MiniLM gives every
    [CLS] of a window nearly the same vector.
    """

    def __init__(self, name: str | Path, device: torch.device, dtype: torch.dtype) -> None:
        self.name = str(name)
        self.model, self.tokenizer = load_stock(
            AutoModelForTokenClassification, name, "salience model", device, dtype
        )
        if (labels := self.model.config.num_labels) != 2:
            raise ValueError(f"{name} cannot be the salience model: it has {labels} labels, not 2")

    def score(self, documents: Sequence[Sequence[str]]) -> list[list[float]]:
        windows = [
            (number, window)
            for number, sentences in enumerate(documents)
            for window in sentence_windows(sentences, self.tokenizer)
        ]
        probs = by_length(self._probs, [w for _, w in windows], lambda w: len(w.input_ids), 8)
        scores = [[0.0] * len(sentences) for sentences in documents]
        for (number, window), tokens in zip(windows, probs, strict=True):
            for index, place in window.places:
                scores[number][index] = max(scores[number][index], fmean(tokens[place]))
        return scores

    @torch.inference_mode()
    def _probs(self, windows: list[SentenceWindow]) -> Iterator[list[float]]:
        rows = [window.inputs(self.model.config) for window in windows]
        inputs = self.tokenizer.pad(rows, padding_side="right", return_tensors="pt")
        logits = self.model(**inputs.to(self.model.device)).logits
        yield from logits.float().softmax(dim=-1)[..., 1].tolist()
