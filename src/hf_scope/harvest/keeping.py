"""The cheap part of a harvest: drop a document's repeats and what is over the limit, and count."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from hf_scope.harvest.asking import Outcome
from hf_scope.harvest.pieces import Piece
from hf_scope.harvest.verification import DROP_REASONS
from hf_scope.questions.checks import answer_words
from hf_scope.text.batching import lookahead
from hf_scope.text.records import Pair

AskAll = Callable[[Iterable[Piece]], Iterable[list[Outcome]]]


class Keeper:
    """`counts` holds passages, spans and kept pairs, and `dropped` the other pairs by reason."""

    def __init__(self, pairs_per_passage: int | None = None) -> None:
        if pairs_per_passage is not None and pairs_per_passage < 1:
            raise ValueError(f"pairs_per_passage must be 1 or more, got {pairs_per_passage}")
        self._limit = pairs_per_passage
        self.counts = Counter(passages=0, spans=0, kept=0)
        self.dropped: Counter[str] = Counter()

    def __call__(self, pieces: Iterable[Piece], ask_all: AskAll) -> Iterator[list[Pair]]:
        """All pairs of each passage; the dropped ones are flagged. `ask_all` keeps the order."""
        pieces, ahead = lookahead(pieces)
        asked: set[str] = set()
        previous = None
        for outcomes, piece in zip(ask_all(ahead), pieces, strict=True):
            owner = piece.document.source, piece.document.id
            if owner != previous or piece.passage_id.endswith("#0"):
                asked, previous = set(), owner
            pairs = self._choose([_pair(piece, outcome) for outcome in outcomes], asked)
            reasons = [flag for pair in pairs for flag in pair.flags if flag in DROP_REASONS]
            self.dropped.update(reasons)
            self.counts.update(passages=1, spans=len(pairs), kept=len(pairs) - len(reasons))
            yield pairs

    def _choose(self, pairs: list[Pair], asked: set[str]) -> list[Pair]:
        """Best first. `asked` spans the document."""
        chosen = list(pairs)
        places: set[tuple[int, str]] = set()

        def rank(index: int) -> tuple[bool, float]:
            return "dropped" in pairs[index].flags, -(pairs[index].scores["question_worthy"] or 0)

        for index in sorted(range(len(pairs)), key=rank):
            pair = pairs[index]
            wording = " ".join(answer_words(pair.question))
            place = pair.answers["answer_start"][0], pair.answers["text"][0]
            if wording in asked:
                chosen[index] = _drop(pair, "repeated_question")
            elif "dropped" in pair.flags:
                continue
            elif place in places:
                chosen[index] = _drop(pair, "repeated_answer")
            elif len(places) == self._limit:
                chosen[index] = _drop(pair, "over_limit")
            else:
                asked.add(wording)
                places.add(place)
        return chosen


def _pair(piece: Piece, outcome: Outcome) -> Pair:
    document = piece.document
    return Pair(
        document_id=document.id,
        passage_id=piece.passage_id,
        source=document.source,
        context=document.text,
        context_start=piece.start,
        metadata=dict(document.metadata),
        **outcome,
    )


def _drop(pair: Pair, reason: str) -> Pair:
    others = [flag for flag in pair.flags if flag not in ("dropped", *DROP_REASONS)]
    return replace(pair, flags=[*others, "dropped", reason])
