"""Run a model over a stream of texts."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import groupby
from typing import Any

import torch
from numpy.typing import NDArray

from hf_scope.backends.onnx_runtime import OnnxModel
from hf_scope.extractor.collator import ScopeCollator
from hf_scope.extractor.decoding import Candidate, Decoding, candidates, select, to_spans
from hf_scope.extractor.processing import EncodedWindow, ScopeProcessor
from hf_scope.text.batching import batched, by_length, lookahead
from hf_scope.text.parsing import parse
from hf_scope.text.passages import Passage, split_passages
from hf_scope.text.records import Span

BATCH_SIZE = 8
_PASSAGES_AT_ONCE = 128  # Bounds memory, and is enough to form batches of like length.

FindAll = Callable[[Iterable[list[Passage]]], Iterable[list[list[Candidate]]]]


class Extractor:
    """A `ScopeModel`, or its copy under ONNX Runtime, with its processor."""

    def __init__(self, model: Any, processor: ScopeProcessor) -> None:
        if processor.parser != model.config.parser:
            raise ValueError(
                f"the processor's parser is {processor.parser}, "
                f"but the model's is {model.config.parser}"
            )
        self.model: Any = model if isinstance(model, OnnxModel) else model.eval()
        self.processor = processor

    def decoding(self, threshold: float | None = None, **options: Any) -> Decoding:
        """With the model's own threshold, unless one is given."""
        threshold = self.model.config.threshold if threshold is None else threshold
        return Decoding(threshold=threshold, **options)

    def extract(
        self, texts: Iterable[str], decoding: Decoding, batch_size: int = BATCH_SIZE
    ) -> Iterator[list[Span]]:
        """The spans of each text, lazily and in order."""
        find = partial(self.find, decoding=decoding, batch_size=batch_size)
        return spans_of(texts, partial(map, find), decoding)

    def find(
        self, passages: Sequence[Passage], decoding: Decoding, batch_size: int = BATCH_SIZE
    ) -> list[list[Candidate]]:
        """The spans of each passage, with offsets into its document."""
        parses = parse([passage.text for passage in passages], self.processor.parser)
        encoded: list[list[EncodedWindow]] = []

        def windows() -> Iterator[EncodedWindow]:
            for passage, words in zip(passages, parses, strict=True):
                encoded.append(list(self.processor.encode_passage(passage, words)))
                yield from encoded[-1]

        logits = iter(self.logits(windows(), batch_size))
        return [decode(own, [next(logits) for _ in own], decoding) for own in encoded]

    @torch.inference_mode()
    def logits(
        self, windows: Iterable[EncodedWindow], batch_size: int = BATCH_SIZE
    ) -> list[NDArray[Any]]:
        if isinstance(self.model, OnnxModel):
            return [outputs["logits"] for outputs in self.model.run(windows)]

        def run(batch: list[EncodedWindow]) -> Any:
            inputs = {k: v.to(self.model.device) for k, v in ScopeCollator()(batch).items()}
            return self.model(**inputs).logits.cpu().numpy()

        return by_length(run, list(windows), lambda window: len(window["input_ids"]), batch_size)


def spans_of(texts: Iterable[str], find_all: FindAll, decoding: Decoding) -> Iterator[list[Span]]:
    """`find_all` maps blocks of passages to their spans, in order, here or in other processes.

    The blocks depend on the texts alone, so any way of running them forms the same batches.
    """
    # Each text ends with a None, so that an empty text has a result too.
    stream = (
        ((number, text), passage)
        for number, text in enumerate(texts)
        for passage in (*split_passages(text), None)
    )
    blocks, ahead = lookahead(batched(stream, _PASSAGES_AT_ONCE))
    results = find_all([passage for _, passage in block if passage] for block in ahead)

    def decoded() -> Iterator[tuple[tuple[int, str], list[Candidate]]]:
        for result, block in zip(results, blocks, strict=True):
            found = iter(result)
            yield from ((owner, next(found) if passage else []) for owner, passage in block)

    for (_, text), parts in groupby(decoded(), key=lambda part: part[0]):
        found = (Candidate(*candidate) for _, own in parts for candidate in own)
        yield to_spans(text, select(found, decoding))


def decode(
    windows: Sequence[EncodedWindow], logits: Sequence[NDArray[Any]], decoding: Decoding
) -> list[Candidate]:
    found = (
        candidate
        for window, scores in zip(windows, logits, strict=True)
        for candidate in candidates(scores, window["word_offsets"], decoding.threshold)
    )
    return select(found, decoding)
