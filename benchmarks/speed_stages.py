"""Where the time goes: CPU milliseconds a paragraph for each stage. Run it on one thread."""

import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

from hf_scope.extractor.inference import decode
from hf_scope.harvest.asking import Asker, Asking
from hf_scope.harvest.pieces import in_order
from hf_scope.pretrained.loading import load_extractor
from hf_scope.text.parsing import parse
from hf_scope.text.passages import split_passages
from hf_scope.text.records import Document

EXTRACTED, HARVESTED = 128, 12


class _Clock(Counter[str]):
    def timed(self, stage: str, work: Callable[..., Any]) -> Callable[..., Any]:
        def run(*args: Any) -> Any:
            began = time.process_time()
            result = work(*args)
            self[stage] += round(1000 * (time.process_time() - began))
            return result

        return run


def stages(paragraphs: list[str], work: Path) -> dict[str, Any]:
    return {
        "extract": _extract(paragraphs[:EXTRACTED]),
        "harvest": _harvest(paragraphs[:HARVESTED]),
    }


def _extract(texts: list[str]) -> dict[str, float]:
    extractor, clock = load_extractor(backend="int8"), _Clock()
    list(extractor.extract(texts[:8], decoding := extractor.decoding()))
    passages = [passage for text in texts for passage in split_passages(text)]
    words = clock.timed("parsing", list)(parse([passage.text for passage in passages]))
    encoded = map(extractor.processor.encode_passage, passages, words)
    windows = clock.timed("tokens and features", list)(w for own in encoded for w in own)
    logits = clock.timed("the model", extractor.logits)(windows)
    clock.timed("decoding", decode)(windows, logits, decoding)
    return {stage: ms / len(texts) for stage, ms in clock.items()}


def _harvest(texts: list[str]) -> dict[str, float]:
    asker: Any = Asker(Asking(backend="int8"))
    pieces, clock = list(in_order(Document(id="", text=text) for text in texts)), _Clock()
    asker(pieces[0])
    for stage, owner, method in (
        ("extraction", asker, "_spans"),
        ("the generator", asker._parts, "ask"),
        ("the reader", asker._parts, "read"),
        ("salience", asker._parts, "worthiness"),
        ("question types", asker._types, "classify"),
    ):
        setattr(owner, method, clock.timed(stage, getattr(owner, method)))
    list(map(asker, pieces))
    return {stage: ms / len(texts) for stage, ms in clock.items()}
