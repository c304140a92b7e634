"""Text in, model inputs out."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from transformers import AutoTokenizer, BatchFeature, PreTrainedTokenizerBase, ProcessorMixin

from hf_scope.extractor.collator import ScopeCollator
from hf_scope.extractor.configuration import ScopeConfig
from hf_scope.extractor.remote_code import RemoteCodeShim, processor_auto_map, write_shim
from hf_scope.text.cleaning import PARAGRAPH_BREAK
from hf_scope.text.features import span_features, word_features
from hf_scope.text.graph import semantic_groups
from hf_scope.text.parser_model import DEFAULT_PARSER
from hf_scope.text.parsing import Words, parse, parse_cached
from hf_scope.text.passages import Passage, split_passages
from hf_scope.text.windows import align, split_windows

if TYPE_CHECKING:
    from datasets import Dataset

# The model's inputs for one window, and "word_offsets": [words, 2] into the document.
EncodedWindow = dict[str, NDArray[Any]]


class ScopeProcessor(RemoteCodeShim, ProcessorMixin):
    """Parses text with spaCy, tokenizes it and cuts it into windows for a `ScopeModel`."""

    def __init__(
        self,
        tokenizer: PreTrainedTokenizerBase,
        parser: str = DEFAULT_PARSER,
        max_span_width: int = 16,
        max_window_tokens: int = 512,
    ) -> None:
        if not getattr(tokenizer, "is_fast", False):
            raise ValueError("SCOPE needs a fast tokenizer, for its character offsets")
        super().__init__(tokenizer)
        self.parser = parser
        self.max_span_width = max_span_width
        self.max_window_tokens = min(max_window_tokens, tokenizer.model_max_length)
        self.auto_map = processor_auto_map()

    @classmethod
    def from_config(
        cls, config: ScopeConfig, tokenizer: PreTrainedTokenizerBase | None = None
    ) -> "ScopeProcessor":
        """The processor that fits a model, by default with the tokenizer of its backbone."""
        if tokenizer is None:
            if config.backbone is None:
                raise ValueError("the config names no backbone, so pass a tokenizer")
            tokenizer = AutoTokenizer.from_pretrained(config.backbone, trust_remote_code=False)
        encoder = config.encoder_config
        positions = getattr(encoder, "max_position_embeddings", config.max_window_tokens)
        if "roberta" in encoder.model_type or encoder.model_type in ("mpnet", "camembert"):
            positions -= 2  # These number their positions from after the padding id.
        window = min(config.max_window_tokens, positions)
        return cls(tokenizer, config.parser, config.max_span_width, window)

    def save_pretrained(self, save_directory: Any, push_to_hub: bool = False, **kwargs: Any) -> Any:
        write_shim(save_directory)
        return super().save_pretrained(str(save_directory), push_to_hub=push_to_hub, **kwargs)

    def __call__(self, text: str | Sequence[str], return_tensors: str = "pt") -> BatchFeature:
        """The windows of all texts as one padded batch, for `model(**batch)`."""
        if return_tensors != "pt":
            raise ValueError(f"return_tensors must be 'pt', got {return_tensors!r}")
        texts = [text] if isinstance(text, str) else text
        windows = [window for windows in self.encode_texts(texts) for window in windows]
        if not windows:
            raise ValueError("the text holds no words")
        return BatchFeature(ScopeCollator()(windows))

    def encode_dataset(
        self, dataset: Iterable[Mapping[str, Any]], *, parse_cache: str | Path | None = None
    ) -> "Dataset":
        """Rows of `context` and `spans` to a `Dataset` with a row for each window.

        The column `num_unreachable` counts the answers that no candidate matches.
        `parse_cache` names a file that keeps the parses for later calls.
        """
        from hf_scope.extractor.labeling import encode_labeled

        return encode_labeled(dataset, lambda texts: self.encode_texts(texts, parse_cache))

    def encode_texts(
        self, texts: Sequence[str], parse_cache: str | Path | None = None
    ) -> list[list[EncodedWindow]]:
        """The windows of each text."""
        split = [list(split_passages(text)) for text in texts]
        flat = [passage.text for passages in split for passage in passages]
        parses = iter(
            parse_cached(flat, self.parser, parse_cache)
            if parse_cache
            else parse(flat, self.parser)
        )
        return [
            [w for passage in passages for w in self.encode_passage(passage, next(parses))]
            for passages in split
        ]

    def encode_passage(self, passage: Passage, words: Words) -> Iterator[EncodedWindow]:
        """The windows of one parsed passage."""
        encoding = self.tokenizer(
            passage.text.replace(PARAGRAPH_BREAK, " "),
            split_special_tokens=True,
            return_offsets_mapping=True,
            return_special_tokens_mask=True,
            verbose=False,
        )
        ids = np.array(encoding["input_ids"], dtype=np.int32)
        own = np.flatnonzero(np.equal(encoding["special_tokens_mask"], 0))
        if not len(own):  # Only characters that the tokenizer drops, such as soft hyphens.
            return
        opening, closing = ids[: own[0]], ids[own[-1] + 1 :]
        word_tokens = align(
            np.array(encoding["offset_mapping"])[own], np.c_[words["start"], words["end"]]
        )
        per_word = {
            "word_features": word_features(passage.text, words),
            "word_groups": semantic_groups(passage.text, words),
            "word_offsets": np.c_[passage.starts[words["start"]], passage.ends[words["end"] - 1]],
        }
        spans = span_features(passage.text, words, self.max_span_width)
        room = self.max_window_tokens - len(opening) - len(closing)
        for window in split_windows(word_tokens, words["sentence"], room, self.max_span_width - 1):
            tokens = ids[own[window.tokens]]
            ranges = (word_tokens[window.words] - window.tokens.start).clip(0, len(tokens))
            index = np.arange(len(ranges))
            heads = words["head"][window.words] - window.words.start
            fits = index[:, None] + np.arange(self.max_span_width) < len(index)
            fits[window.handover - window.words.start :] = False
            input_ids = np.concatenate([opening, tokens, closing])
            yield {
                "input_ids": input_ids,
                "attention_mask": np.ones(len(input_ids), dtype=np.int8),
                "word_tokens": (ranges + len(opening)).astype(np.int32),
                "word_heads": np.where((heads >= 0) & (heads < len(index)), heads, index),
                "span_features": spans[window.words] * fits,
                **{name: values[window.words] for name, values in per_word.items()},
            }
