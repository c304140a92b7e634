"""Add spans to a data set, and turn it into pairs, with `Dataset.map`."""

from typing import Any

from datasets import Dataset
from transformers import pipeline

import hf_scope

texts = Dataset.from_dict(
    {
        "id": ["mill", "ferry"],
        "text": ["Orla Venn founded the Korrin mill in 1910.", "The Skarn ferry carries 90 cars."],
    }
)
extract = pipeline("answer-extraction", model=hf_scope.checkpoint("small"))
harvest = hf_scope.Harvester()


def add_spans(batch: dict[str, list[Any]]) -> dict[str, list[Any]]:
    return {"spans": extract(batch["text"])}


def to_pairs(batch: dict[str, list[Any]]) -> dict[str, list[Any]]:
    rows = zip(batch["id"], batch["text"], strict=True)
    pairs = list(harvest(hf_scope.Document(id=id, text=text) for id, text in rows))
    names = "id", "document_id", "context", "question", "answers"
    return {name: [getattr(pair, name) for pair in pairs] for name in names}


# A named fingerprint spares `datasets` from hashing the models. Change it when they change.
spans = texts.map(add_spans, batched=True, new_fingerprint="spans-1")
pairs = texts.map(to_pairs, batched=True, remove_columns=["id", "text"], new_fingerprint="pairs-1")
print(spans[0]["spans"], pairs[0])
