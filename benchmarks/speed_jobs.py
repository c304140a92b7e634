"""`extract` and `harvest`, start-up apart, beside what the plain way costs."""

import json
from pathlib import Path
from typing import Any

import torch
from transformers import AutoModel, AutoTokenizer

from benchmarks.timing import in_this_process, rows_file, seconds
from hf_scope import Harvester
from hf_scope.text.batching import batched

EXTRACTED, HARVESTED = 256, 40


def extract(paragraphs: list[str], work: Path) -> dict[str, Any]:
    """Start-up is the time of the same command on one word, and is subtracted."""
    texts, output = paragraphs[:EXTRACTED], work / "spans.jsonl"
    rows, word = rows_file(work / "rows.jsonl", texts), rows_file(work / "word.jsonl", ["Word."])
    rates = {"bare roberta-base": len(texts) / _bare_encoder(texts)}
    for model, backend in (("small", "auto"), ("base", "auto"), ("small", "torch")):
        options = "--model", model, "--backend", backend, "-o", output
        start_up = min(in_this_process("extract", word, *options) for _ in range(2))
        whole = in_this_process("extract", rows, *options)
        rates[f"{model}, {backend}"] = len(texts) / (whole - start_up)
    times = {name: rate / rates["bare roberta-base"] for name, rate in rates.items()}
    return {"paragraphs": len(texts), "paragraphs a second": rates, "times the yardstick": times}


@torch.inference_mode()
def _bare_encoder(texts: list[str]) -> float:
    name = "FacebookAI/roberta-base"
    model = AutoModel.from_pretrained(name, dtype=torch.float32, add_pooling_layer=False).eval()
    tokenizer = AutoTokenizer.from_pretrained(name)
    ids = sorted(tokenizer(texts, truncation=True)["input_ids"], key=len)
    batches = [tokenizer.pad({"input_ids": own}, return_tensors="pt") for own in batched(ids, 8)]
    model(**batches[0])
    return sum(seconds(lambda batch=batch: model(**batch)) for batch in batches)  # type: ignore[misc]


def harvest(paragraphs: list[str], work: Path) -> dict[str, Any]:
    """The yardstick calls transformers in float32, a paragraph at a time."""
    texts, output = paragraphs[:HARVESTED], work / "pairs.jsonl"
    rows, word = rows_file(work / "rows.jsonl", texts), rows_file(work / "word.jsonl", ["..."])
    start_up = min(in_this_process("harvest", word, "-o", output) for _ in range(2))
    fast_time = in_this_process("harvest", rows, "-o", output) - start_up
    fast = list(map(json.loads, output.read_bytes().splitlines()))

    harvester = Harvester(backend="torch", precision="float32")
    plain: list[Any] = list(harvester("The mill was built in 1910."))[:0]
    plain_time = seconds(lambda: plain.extend(pair.to_dict() for pair in harvester(texts)))
    ours, theirs = ({(p["context"], str(p["answers"])) for p in own} for own in (fast, plain))
    return {
        "paragraphs": len(texts),
        "default": {"kept": len(fast), "seconds": fast_time},
        "plain float32": {"kept": len(plain), "seconds": plain_time},
        "answers kept by both": len(ours & theirs),
        "times the yardstick": (len(fast) / fast_time) / (len(plain) / plain_time),
    }
