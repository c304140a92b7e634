"""Run a model over a stream of texts."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import Any

import torch
from numpy.typing import NDArray

from hf_scope.extractor.collator import ScopeCollator
from hf_scope.extractor.decoding import Candidate, Decoding, candidates, select, to_spans
from hf_scope.extractor.modeling import ScopeModel
from hf_scope.extractor.processing import EncodedWindow, ScopeProcessor
from hf_scope.text.batching import batched, by_length
from hf_scope.text.parsing import parse
from hf_scope.text.passages import Passage, split_passages
from hf_scope.text.records import Span

BATCH_SIZE = 8
_PASSAGES_AT_ONCE = 128  # Bounds memory, and is enough to form batches of like length.


class Extractor:
    """A model with its processor. The pipeline, the command line and the harvester share it."""

    def __init__(self, model: ScopeModel, processor: ScopeProcessor) -> None:
        if processor.parser != model.config.parser:
            raise ValueError(
                f"the processor's parser is {processor.parser}, "
                f"but the model's is {model.config.parser}"
            )
        self.model, self.processor = model.eval(), processor

    def decoding(self, threshold: float | None = None, **options: Any) -> Decoding:
        """With the model's own threshold, unless one is given."""
        threshold = self.model.config.threshold if threshold is None else threshold
        return Decoding(threshold=threshold, **options)

    def extract(
        self, texts: Iterable[str], decoding: Decoding, batch_size: int = BATCH_SIZE
    ) -> Iterator[list[Span]]:
        """The spans of each text, lazily and in order."""
        # Each text ends with a None, so that an empty text has a result too.
        stream = (
            ((number, text), passage)
            for number, text in enumerate(texts)
            for passage in (*split_passages(text), None)
        )

        def decoded() -> Iterator[tuple[tuple[int, str], list[Candidate]]]:
            for chunk in batched(stream, _PASSAGES_AT_ONCE):
                found = iter(self.find([p for _, p in chunk if p], decoding, batch_size))
                yield from ((owner, next(found) if passage else []) for owner, passage in chunk)

        for (_, text), parts in groupby(decoded(), key=lambda part: part[0]):
            yield to_spans(text, select((c for _, found in parts for c in found), decoding))

    def find(
        self, passages: Sequence[Passage], decoding: Decoding, batch_size: int = BATCH_SIZE
    ) -> list[list[Candidate]]:
        """The spans of each passage, with offsets into its document."""
        parses = parse([passage.text for passage in passages], self.processor.parser)
        encoded = [
            list(self.processor.encode_passage(passage, words))
            for passage, words in zip(passages, parses, strict=True)
        ]
        logits = iter(self.logits([w for windows in encoded for w in windows], batch_size))
        return [decode(windows, [next(logits) for _ in windows], decoding) for windows in encoded]

    @torch.inference_mode()
    def logits(
        self, windows: Sequence[EncodedWindow], batch_size: int = BATCH_SIZE
    ) -> list[NDArray[Any]]:
        def run(batch: list[EncodedWindow]) -> Any:
            inputs = {k: v.to(self.model.device) for k, v in ScopeCollator()(batch).items()}
            return self.model(**inputs).logits.cpu().numpy()

        return by_length(run, windows, lambda window: len(window["input_ids"]), batch_size)


def decode(
    windows: Sequence[EncodedWindow], logits: Sequence[NDArray[Any]], decoding: Decoding
) -> list[Candidate]:
    found = (
        candidate
        for window, scores in zip(windows, logits, strict=True)
        for candidate in candidates(scores, window["word_offsets"], decoding.threshold)
    )
    return select(found, decoding)
