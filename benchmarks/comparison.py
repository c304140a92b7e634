"""The paper's Tables 2, 5 and 6, reduced: every method with the same encoder, data and steps."""

import json
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from datasets import Dataset
from transformers import set_seed

from benchmarks.baselines import base, methods
from benchmarks.baselines.biflag import BiFlaG
from benchmarks.common import arguments, record, squad
from benchmarks.frozen_layers import share_frozen_layers
from benchmarks.train_extractor import BACKBONES
from benchmarks.train_extractor import SETTINGS as SCOPE
from hf_scope import ScopeCollator, ScopeModel, ScopeProcessor, estimate_prior
from hf_scope.backends.devices import has_fast_bfloat16, resolve_device
from hf_scope.extractor.decoding import Decoding, to_spans
from hf_scope.extractor.inference import decode
from hf_scope.text.batching import by_length
from hf_scope.text.span_scores import article_counts, score_rows
from hf_scope.training.resuming import claim_run
from hf_scope.training.run import fit
from hf_scope.training.settings import Recipe
from hf_scope.training.splits import split_tuning

RECIPE = Recipe(epochs=1, learning_rate=3e-4, frozen_layers=3, encoder_dropout=False)
WINDOW = 480  # Leaves room for MRC NER's query.
BASELINES = {
    "ent-classifier": methods.EntityClassifier,
    "tagger": methods.SequenceTagger,
    "boundary-aware": methods.BoundaryAware,
    "biflag": BiFlaG,
    "mrc-ner": methods.ReadingComprehension,
}
VARIANTS: dict[str, dict[str, Any]] = {
    "scope": {},
    "no-pu": {"loss": "plain"},
    "no-graph": {"graph_layers": 0},
    "no-syntactic": {"edge_kinds": ["semantic", "self"]},
    "no-semantic": {"edge_kinds": ["syntactic", "self"]},
    "paper-parts": {"parse_features": False, "boundary_loss_weight": 0.0},
    **{f"prior-{scale}": {"prior_scale": scale} for scale in (1.5, 1.75, 2.25, 2.5)},
    "repeat": {},  # Run it on another processor, to see what the number format changes.
}
# The method or variant that each of these repeats, and its seed.
RESEEDED = {
    f"seed-{seed}" if name == "scope" else f"{name}-seed-{seed}": (name, seed)
    for name in ("scope", "no-graph", "paper-parts", "tagger")
    for seed in (1, 2)
}
RUNS = (*BASELINES, *VARIANTS, *RESEEDED)
RULES = ("default", "tuned")


def new_model(name: str) -> tuple[ScopeModel, Recipe]:
    name, seed = RESEEDED.get(name, (name, 0))
    settings: dict[str, Any] = dict(base.SETTINGS) if name in BASELINES else SCOPE | VARIANTS[name]
    recipe = replace(RECIPE, seed=seed)
    set_seed(recipe.seed)
    kind = BASELINES.get(name, ScopeModel)
    return kind.from_encoder_pretrained(
        BACKBONES["small"], max_window_tokens=WINDOW, **settings
    ), recipe


@torch.inference_mode()
def predict(model: ScopeModel, windows: list[list[Any]], texts: list[str]) -> dict[str, Any]:
    """Each text's spans under the method's own rule, and under the tuned threshold."""

    def run(batch: list[Any]) -> Any:
        inputs = {name: rows.to(model.device) for name, rows in ScopeCollator()(batch).items()}
        with torch.autocast(model.device.type, torch.bfloat16, has_fast_bfloat16(model.device)):
            if isinstance(model, base.Baseline):
                found = model.verdict(**inputs)
                both = base.as_logits(found.chosen), base.as_logits(found.probability)
            else:
                both = (model(**inputs).logits,) * 2
        return torch.stack(both, dim=1).cpu().numpy()

    flat = [window for own in windows for window in own]
    logits = iter(by_length(run, flat, lambda window: len(window["input_ids"]), 8))
    decodings = (
        Decoding(threshold=0.5, allow_overlap=True),
        Decoding(threshold=model.config.threshold),
    )
    spans: dict[str, Any] = {rule: [] for rule in RULES}
    for text, own in zip(texts, windows, strict=True):
        scores: list[np.ndarray] = [next(logits) for _ in own]
        for side, (rule, decoding) in enumerate(zip(RULES, decodings, strict=True)):
            spans[rule].append(to_spans(text, decode(own, [s[side] for s in scores], decoding)))
    return spans


def saved_spans(work: Path, name: str) -> dict[str, Any]:
    """What `main` predicted for the test split."""
    spans: dict[str, Any] = json.loads((work / "comparison" / name / "spans.json").read_bytes())
    return spans


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--only", nargs="+", choices=RUNS, default=RUNS)
    parser.add_argument("--paragraphs", type=int, default=8000, help="to train on")
    args = parser.parse_args()

    train, tuning = split_tuning(squad(args.data, "train"))
    train, test = train.shuffle(seed=0).select(range(args.paragraphs)), squad(args.data, "test")
    processor = ScopeProcessor.from_config(new_model("scope")[0].config)
    cache, texts = args.work / "parses.sqlite", list(test["context"])
    encoded: list[Dataset] = [
        processor.encode_dataset(rows, parse_cache=cache) for rows in (train, tuning)
    ]
    windows = processor.encode_texts(texts, cache)
    for name in args.only:
        (model, recipe), folder = new_model(name), args.work / "comparison" / name
        if not (folder / "training.json").exists():
            model.config.labeled_prior = estimate_prior(encoded[0])
            work = claim_run(folder, asdict(recipe) | {"paragraphs": len(train)}, resume=True)
            share_frozen_layers(model.encoder, BACKBONES["small"], recipe.frozen_layers)
            fit(model, processor, encoded[0], encoded[1], folder, work, recipe)
        if not (folder / "spans.json").exists():
            model = type(model).from_pretrained(folder).to(resolve_device())
            share_frozen_layers(model.encoder, BACKBONES["small"], recipe.frozen_layers)
            (folder / "partial").write_text(json.dumps(predict(model, windows, texts)))
            (folder / "partial").rename(folder / "spans.json")
        run = json.loads((folder / "training.json").read_bytes())
        found = saved_spans(args.work, name)
        budget = {"paragraphs": len(train), "steps": run["steps"], "threshold": run["threshold"]}
        scores = {rule: score_rows(spans, test) for rule, spans in found.items()}
        counts = article_counts(found["tuned"], list(test["spans"]), test["title"])
        record(f"comparison-{name}", budget | scores | {"by_article": counts.T.tolist()})


if __name__ == "__main__":
    main()
