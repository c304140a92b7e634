"""Spans that an extractor finds question-worthy, and that no question has for its answer."""

from collections.abc import Sequence
from typing import Any

from tqdm import tqdm

from hf_scope.audit.examples import Example
from hf_scope.audit.offsets import mended
from hf_scope.extractor.inference import Extractor


def find_missing(extractor: Extractor, groups: Sequence[Sequence[Example]]) -> dict[str, Any]:
    """`groups` holds each context's questions. A span that touches an answer is not missing."""
    contexts = [group[0].context for group in groups]
    progress = tqdm(contexts, "missing spans", unit=" contexts", leave=False, disable=None)
    extracted, missing = 0, []
    for group, spans in zip(groups, extractor.extract(progress, extractor.decoding()), strict=True):
        labels = [mended(label, e.context) or label for e in group for label in e.labels]
        extracted += len(spans)
        missing += [
            group[0].finding(**span)
            for span in spans
            if not any(label.start < span["end"] and span["start"] < label.end for label in labels)
        ]
    return {
        "contexts": len(groups),
        "extracted": extracted,
        "per_context": len(missing) / len(groups),
        "spans": sorted(missing, key=lambda span: -span["score"]),
    }
