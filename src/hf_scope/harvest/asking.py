"""The costly part of a harvest: extract, ask and read, for one passage, blind to all others."""

from dataclasses import dataclass
from typing import Any

import torch

from hf_scope.backends.engines import choose_hardware, engine_name
from hf_scope.harvest.pieces import Piece, digest
from hf_scope.harvest.verification import Trial, screen, verify
from hf_scope.pretrained.loading import load_extractor
from hf_scope.questions.checks import needs_context
from hf_scope.questions.parts import Name, Parts
from hf_scope.questions.protocols import Answer, QuestionGenerator, QuestionReader, SalienceScorer
from hf_scope.questions.scores import fuse
from hf_scope.questions.types import QuestionClassifier
from hf_scope.text.cleaning import clean
from hf_scope.text.headings import heading_above
from hf_scope.text.non_answers import is_no_answer
from hf_scope.text.passages import Passage

# The fields of a `Pair` that its piece does not give, as plain JSON values.
Outcome = dict[str, Any]


@dataclass(frozen=True, kw_only=True)
class Asking:
    """The settings that an `Asker` needs; `Harvester` describes them."""

    model: Name = "small"
    generator: Name | QuestionGenerator | None = None
    reader: Name | QuestionReader | None = None
    salience: Name | SalienceScorer | None = None
    threshold: float | None = None
    min_confidence: float = 0.72
    min_score: float = 0.5
    temperature: float = 0.0
    seed: int = 0
    device: str = "auto"
    precision: str = "auto"
    backend: str = "auto"

    def __post_init__(self) -> None:
        for name in ("min_confidence", "min_score"):
            if not 0 <= (least := getattr(self, name)) <= 1:
                raise ValueError(f"{name} must be from 0 to 1, got {least}")
        if not self.temperature >= 0:
            raise ValueError(f"temperature must not be negative, got {self.temperature}")


class Asker:
    """Holds the models. Batches hold one passage only, so no result depends on its neighbours."""

    def __init__(self, settings: Asking) -> None:
        self._settings = settings
        hardware = choose_hardware(settings.device, settings.precision, settings.backend)
        backend = "int8" if hardware[1] == torch.int8 else "torch"
        self._extractor = load_extractor(str(settings.model), settings.device, backend)
        usual = self._extractor.model.config.threshold / 2
        self._decoding = self._extractor.decoding(
            usual if settings.threshold is None else settings.threshold
        )
        self._parts = Parts(
            settings.generator,
            settings.reader,
            settings.salience,
            device=settings.device,
            precision=settings.precision,
            backend=backend,
            temperature=settings.temperature,
            seed=settings.seed,
        )
        self._types = QuestionClassifier("types", *hardware)

    def engines(self) -> str:
        parts = self._extractor, self._parts.generator, self._parts.reader, self._parts.salience
        names = (engine_name(part.model) for part in parts if hasattr(part, "model"))
        return ", ".join(dict.fromkeys(filter(None, names)))

    def __call__(self, piece: Piece) -> list[Outcome]:
        trials = self._try_spans(piece)
        worthiness = self._parts.worthiness(piece.document.text, [t.answer.start for t in trials])
        questions = [trial.question for trial in trials if not trial.dropped]
        types = iter(self._types.classify(questions))
        return [
            _outcome(piece, trial, score_w, None if trial.dropped else next(types))
            for trial, score_w in zip(trials, worthiness, strict=True)
        ]

    def _try_spans(self, piece: Piece) -> list[Trial]:
        spans = self._spans(piece)
        with torch.random.fork_rng():
            torch.manual_seed(int(digest(self._settings.seed, piece.passage_id), 16))
            replies = self._parts.ask([span for span, _ in spans], 1)
        questions = [reply[0] if reply else "" for reply in replies]
        trials = [
            Trial(span, span, score, question.strip(), getattr(question, "confidence", None))
            for (span, score), question in zip(spans, questions, strict=True)
        ]
        trials = [screen(trial, self._settings.min_confidence) for trial in trials]
        open_questions = [trial.question for trial in trials if not trial.dropped]
        readings = self._parts.read(open_questions, piece.document.text)
        least = self._settings.min_score
        return [t if t.dropped else verify(t, readings[t.question], least) for t in trials]

    def _spans(self, piece: Piece) -> list[tuple[Answer, float]]:
        """With the extractor's scores. Headings give titles, not answers."""
        document, spans = piece.document, []
        cleaned = clean(document.text)
        passage = Passage(cleaned.text, cleaned.starts, cleaned.ends)
        for found in self._extractor.find([passage], self._decoding)[0]:
            if is_no_answer(document.text, found.start, found.end, bool(document.page_starts)):
                continue
            heading = heading_above(found.start, document.outline())
            if not heading or found.start >= heading.end:
                title = document.title or (heading and heading.title)
                spans.append((Answer(document.text, found.start, found.end, title), found.score))
        return spans


def _outcome(piece: Piece, trial: Trial, score_w: float, question_type: str | None) -> Outcome:
    answer, span, source = trial.answer, trial.span, piece.document.source
    scores: dict[str, float | None] = {"extractor": trial.extractor_score}
    scores |= {"score_q": None, "score_w": score_w, "question_worthy": None}
    if trial.score_q is not None:
        scores |= fuse(trial.score_q, score_w)
    flags = {"needs_context": needs_context(trial.question), "boundary_moved": answer != span}
    if trial.dropped:
        flags |= {"dropped": True, trial.dropped: True}
    return {
        "id": digest(source, piece.passage_id, span.context, span.start, span.end, trial.question),
        "title": answer.title,
        "page": piece.document.page_at(answer.start),
        "question": trial.question,
        "question_type": question_type,
        "answers": {"text": [answer.text], "answer_start": [answer.start]},
        "scores": scores | {"agreement": trial.agreement},
        "flags": [flag for flag, holds in flags.items() if holds],
    }
