"""The public face of a harvest."""

from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from typing import Any

from hf_scope.formats.documents import row_document
from hf_scope.harvest.asking import Asker, Asking
from hf_scope.harvest.keeping import Keeper
from hf_scope.harvest.pieces import pieces_of
from hf_scope.questions.parts import Name
from hf_scope.questions.protocols import QuestionGenerator, QuestionReader, SalienceScorer
from hf_scope.text.records import Document, Pair


class Harvester:
    """Call it on documents, texts or rows for a lazy iterator of verified `Pair` records.

    Args:
        model: The extractor: "small", "base", a folder or a Hub id.
        generator, reader, salience: "paper", a Hub id, a folder or your own object; the
            generator may also be "openai:MODEL" or "openai:MODEL@URL".
        threshold: The least score of a span to ask about. By default half of the
            extractor's own, since verification weeds out the weaker spans.
        pairs_per_passage: Keep at most this many, the most question-worthy.
        min_confidence: The generator's least confidence in its question, where it gives one.
        min_score: The least `score_q`, the reader's confidence in the answer.
        keep_dropped: Also yield the pairs that fail, with the flag "dropped" and the reason.
        temperature: Above 0, questions are sampled, from `seed`.
        device, precision: "auto" takes a GPU if there is one, and bfloat16 where that is fast.
        backend: "auto" is "int8" on a CPU with the `fast` extra and no precision, else "torch".

    Attributes:
        counts: Documents, passages, spans and kept pairs so far.
        dropped: Pairs dropped so far, by reason.
    """

    def __init__(
        self,
        model: Name = "small",
        *,
        generator: Name | QuestionGenerator | None = None,
        reader: Name | QuestionReader | None = None,
        salience: Name | SalienceScorer | None = None,
        threshold: float | None = None,
        pairs_per_passage: int | None = None,
        min_confidence: float = Asking.min_confidence,
        min_score: float = Asking.min_score,
        keep_dropped: bool = False,
        temperature: float = 0.0,
        seed: int = 0,
        device: str = "auto",
        precision: str = "auto",
        backend: str = "auto",
    ) -> None:
        self._keeper, self._keep_dropped = Keeper(pairs_per_passage), keep_dropped
        self._asker = Asker(
            Asking(
                model=model,
                generator=generator,
                reader=reader,
                salience=salience,
                threshold=threshold,
                min_confidence=min_confidence,
                min_score=min_score,
                temperature=temperature,
                seed=seed,
                device=device,
                precision=precision,
                backend=backend,
            )
        )
        self.counts, self.dropped = self._keeper.counts, self._keeper.dropped
        self.counts["documents"] = 0

    def __call__(self, documents: Iterable[Document | str | Mapping[str, Any]]) -> Iterator[Pair]:
        single = isinstance(documents, str | Document | Mapping)
        for number, item in enumerate([documents] if single else documents):
            self.counts["documents"] += 1
            pieces = pieces_of(_as_document(item, number))
            for pairs in self._keeper(pieces, partial(map, self._asker)):
                yield from (p for p in pairs if self._keep_dropped or "dropped" not in p.flags)


def _as_document(item: Any, number: int) -> Document:
    if isinstance(item, Document):
        return item
    if isinstance(item, str):
        return Document(id=str(number), text=item)
    row = dict(item) if isinstance(item, Mapping) else item
    return row_document(row, str(number), None, f"document {number}")
