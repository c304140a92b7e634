"""Extract, ask, read, keep: one document at a time, blind to all others."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import torch

from hf_scope.formats.documents import row_document
from hf_scope.harvest.verification import Trial, screen, verify
from hf_scope.pretrained.loading import load_extractor
from hf_scope.questions.checks import answer_words, needs_context
from hf_scope.questions.parts import Name, Parts
from hf_scope.questions.protocols import Answer, QuestionGenerator, QuestionReader, SalienceScorer
from hf_scope.questions.scores import fuse
from hf_scope.text.headings import Heading, heading_above
from hf_scope.text.passages import Passage, split_passages
from hf_scope.text.records import Document, Pair


class Harvester:
    """Call it on documents, texts or rows for a lazy iterator of verified `Pair` records.

    Args:
        model: The extractor: "small", "base", a folder or a Hub id.
        generator, reader, salience: "paper", a Hub id, a folder or your own object; the
            generator may also be "openai:MODEL" or "openai:MODEL@URL".
        threshold: The least score of a span to ask about. By default two thirds of the
            extractor's own, since verification weeds out the weaker spans.
        pairs_per_passage: Keep at most this many, the most question-worthy.
        min_confidence: The generator's least confidence in its question, where it gives one.
        min_score: The least `score_q`, the reader's confidence in the answer.
        keep_dropped: Also yield the pairs that fail, with the flag "dropped" and the reason.
        temperature: Above 0, questions are sampled, from `seed`.
        device, precision: "auto" takes a GPU if there is one, and bfloat16 where that is fast.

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
        min_confidence: float = 0.72,
        min_score: float = 0.5,
        keep_dropped: bool = False,
        temperature: float = 0.0,
        seed: int = 0,
        device: str = "auto",
        precision: str = "auto",
    ) -> None:
        if pairs_per_passage is not None and pairs_per_passage < 1:
            raise ValueError(f"pairs_per_passage must be 1 or more, got {pairs_per_passage}")
        for name, least in (("min_confidence", min_confidence), ("min_score", min_score)):
            if not 0 <= least <= 1:
                raise ValueError(f"{name} must be from 0 to 1, got {least}")
        if not temperature >= 0:
            raise ValueError(f"temperature must not be negative, got {temperature}")
        self._extractor = load_extractor(str(model), device)
        if threshold is None:
            threshold = self._extractor.model.config.threshold * 2 / 3
        self._decoding = self._extractor.decoding(threshold)
        self._parts = Parts(
            generator,
            reader,
            salience,
            device=device,
            precision=precision,
            temperature=temperature,
            seed=seed,
        )
        self._limit = pairs_per_passage
        self._min_confidence, self._min_score = min_confidence, min_score
        self._keep_dropped, self._seed = keep_dropped, seed
        self.counts = Counter(documents=0, passages=0, spans=0, kept=0)
        self.dropped: Counter[str] = Counter()

    def __call__(self, documents: Iterable[Document | str | Mapping[str, Any]]) -> Iterator[Pair]:
        single = isinstance(documents, str | Document | Mapping)
        for number, item in enumerate([documents] if single else documents):
            yield from self._document_pairs(_as_document(item, number))

    def _document_pairs(self, document: Document) -> Iterator[Pair]:
        self.counts["documents"] += 1
        headings = document.outline()
        asked: set[str] = set()
        for number, passage in enumerate(split_passages(document.text)):
            passage_id = f"{document.id}#{number}"
            trials = self._try_spans(document, passage, headings, passage_id)
            context = document.text[passage.start : passage.end]
            worthiness = self._parts.worthiness(context, [trial.answer.start for trial in trials])
            trials = self._choose(trials, worthiness, asked)
            self.counts.update(passages=1, spans=len(trials))
            for trial, score_w in zip(trials, worthiness, strict=True):
                if trial.dropped:
                    self.dropped[trial.dropped] += 1
                else:
                    self.counts["kept"] += 1
                if self._keep_dropped or not trial.dropped:
                    yield _pair(document, passage_id, passage.start, trial, score_w)

    def _try_spans(
        self, document: Document, passage: Passage, headings: Sequence[Heading], passage_id: str
    ) -> list[Trial]:
        """Batches hold one passage only, so that rounding cannot tie a result to its neighbours."""
        context = document.text[passage.start : passage.end]
        spans: list[tuple[Answer, float]] = []
        for found in self._extractor.find([passage], self._decoding)[0]:
            heading = heading_above(found.start, headings)
            if not heading or found.start >= heading.end:
                title = document.title or (heading and heading.title)
                start, end = found.start - passage.start, found.end - passage.start
                spans.append((Answer(context, start, end, title), found.score))

        with torch.random.fork_rng():
            torch.manual_seed(int(_digest(self._seed, passage_id), 16))
            replies = self._parts.ask([span for span, _ in spans], 1)
        questions = [reply[0] if reply else "" for reply in replies]
        trials = [
            Trial(span, span, score, question.strip(), getattr(question, "confidence", None))
            for (span, score), question in zip(spans, questions, strict=True)
        ]
        trials = [screen(trial, self._min_confidence) for trial in trials]
        readings = self._parts.read([t.question for t in trials if not t.dropped], context)
        return [
            t if t.dropped else verify(t, readings[t.question], self._min_score) for t in trials
        ]

    def _choose(self, trials: list[Trial], worthiness: list[float], asked: set[str]) -> list[Trial]:
        """Best first, drop repeats and what is over the limit. `asked` spans the document."""
        chosen = list(trials)
        places: set[tuple[int, int]] = set()

        def rank(index: int) -> tuple[bool, float]:
            return bool(trials[index].dropped), -(trials[index].score_q or 0) - worthiness[index]

        for index in sorted(range(len(trials)), key=rank):
            trial = trials[index]
            wording = " ".join(answer_words(trial.question))
            place = trial.answer.start, trial.answer.end
            if wording in asked:
                chosen[index] = replace(trial, dropped="repeated_question")
            elif trial.dropped:
                continue
            elif place in places:
                chosen[index] = replace(trial, dropped="repeated_answer")
            elif len(places) == self._limit:
                chosen[index] = replace(trial, dropped="over_limit")
            else:
                asked.add(wording)
                places.add(place)
        return chosen


def _as_document(item: Any, number: int) -> Document:
    if isinstance(item, Document):
        return item
    if isinstance(item, str):
        return Document(id=str(number), text=item)
    row = dict(item) if isinstance(item, Mapping) else item
    return row_document(row, str(number), None, f"document {number}")


def _pair(document: Document, passage_id: str, start: int, trial: Trial, score_w: float) -> Pair:
    answer, span = trial.answer, trial.span
    scores: dict[str, float | None] = {"extractor": trial.extractor_score}
    scores |= {"score_q": None, "score_w": score_w, "question_worthy": None}
    if trial.score_q is not None:
        scores |= fuse(trial.score_q, score_w)
    flags = {"needs_context": needs_context(trial.question), "boundary_moved": answer != span}
    if trial.dropped:
        flags |= {"dropped": True, trial.dropped: True}
    return Pair(
        id=_digest(document.source, passage_id, span.context, span.start, span.end, trial.question),
        document_id=document.id,
        passage_id=passage_id,
        source=document.source,
        title=answer.title,
        page=document.page_at(start + answer.start),
        context=answer.context,
        question=trial.question,
        answers={"text": [answer.text], "answer_start": [answer.start]},
        context_start=start,
        scores=scores | {"agreement": trial.agreement},
        flags=[flag for flag, holds in flags.items() if holds],
        metadata=dict(document.metadata),
    )


def _digest(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:16]
