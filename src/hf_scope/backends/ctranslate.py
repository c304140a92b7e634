"""T5 in int8 under CTranslate2, which scales each token's activations on their own."""

import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch

from hf_scope.backends.conversions import converted_folder

ARCHITECTURES = ("t5",)


class CTranslateModel:
    """Beam search for the model that `load` gives."""

    engine = "CTranslate2 int8"

    def __init__(self, location: str, config: Any, tokenizer: Any, load: Callable[[], Any]) -> None:
        import ctranslate2

        folder = converted_folder(
            location, "ctranslate-1", lambda target: _convert(load(), tokenizer, target)
        )
        self.config, self._tokenizer = config, tokenizer
        self._translator = ctranslate2.Translator(
            str(folder), compute_type="int8", intra_threads=torch.get_num_threads()
        )

    def search(
        self, prompts: list[list[int]], *, beams: int, count: int, max_tokens: int
    ) -> list[list[tuple[list[int], float]]]:
        """For each prompt its best sequences, with the geometric mean of token probabilities."""
        results = self._translator.translate_batch(
            list(map(self._tokenizer.convert_ids_to_tokens, prompts)),
            beam_size=beams,
            num_hypotheses=count,
            max_input_length=0,
            max_decoding_length=max_tokens,
            return_scores=True,
        )
        return [
            [
                (self._tokenizer.convert_tokens_to_ids(tokens), math.exp(score))
                for tokens, score in zip(result.hypotheses, result.scores, strict=True)
            ]
            for result in results
        ]


def _convert(model: Any, tokenizer: Any, target: Path) -> None:
    from ctranslate2.converters import TransformersConverter

    class Loaded(TransformersConverter):
        def load_model(self, *args: Any, **kwargs: Any) -> Any:
            return model

        def load_tokenizer(self, *args: Any, **kwargs: Any) -> Any:
            return tokenizer

    Loaded(model.name_or_path).convert(str(target), quantization="int8", force=True)
