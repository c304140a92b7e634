"""Harvest a given number of pairs for a benchmark, resumably, with or without verification."""

from collections.abc import Iterable
from functools import cache, partial
from pathlib import Path
from typing import Any

from benchmarks.extraction import entities
from hf_scope import Document
from hf_scope.harvest.asking import Asker, Asking
from hf_scope.harvest.journal import Journal
from hf_scope.harvest.keeping import Keeper
from hf_scope.harvest.pieces import Piece, in_order
from hf_scope.pretrained.checkpoints import full_name
from hf_scope.questions.protocols import Answer

Rows = list[dict[str, Any]]


class EntityAsker(Asker):
    """Asks about every named entity, in place of the extractor's spans."""

    def _spans(self, piece: Piece) -> list[tuple[Answer, float]]:
        text, title = piece.document.text, piece.document.title
        return [(Answer(text, e["start"], e["end"], title), 1.0) for e in entities([text])[0]]


def harvest(
    documents: Iterable[Document], count: int | None, folder: Path, kind: type[Asker] = Asker
) -> tuple[Rows, Rows]:
    """The first `count` pairs that are kept, and as many questions taken with no check at all."""
    folder.mkdir(parents=True, exist_ok=True)
    journal = Journal(folder, {"extractor": full_name("small")}, resume=True)
    asker = cache(lambda: kind(Asking()))
    ask_all = partial(journal.map, partial(map, lambda piece: asker()(piece)), Piece.key)
    kept: Rows = []
    unchecked: Rows = []
    for pairs in Keeper()(in_order(documents), ask_all):
        for pair in pairs:
            row = {"question": pair.question, "context": pair.context, "answers": pair.answers}
            if "dropped" not in pair.flags:
                kept.append(row)
            if pair.question:
                unchecked.append(row)
        if count and len(kept) >= count:
            break
    if count and len(kept) < count:
        raise ValueError(f"the texts gave {len(kept)} pairs, not {count}")
    return kept[:count], unchecked[:count]
