"""The tables of docs/evidence.md."""

from statistics import fmean
from typing import Any

import numpy as np

from benchmarks.comparison import RESEEDED
from benchmarks.tables.cells import SPAN_COLUMNS, Table, figures, result, span_cells, with_error
from hf_scope.text.span_scores import interval, resampled_f1

# With the paper's best result for each, from its Table 2.
_METHODS = {
    "ent": ("ENT", "13.63 / 40.41 / 20.39"),
    "ent-classifier": ("ENT classifier", "47.90 / 21.09 / 29.29"),
    "tagger": ("Sequence tagger", "46.96 / 25.98 / 33.45"),
    "boundary-aware": ("Boundary-aware NER", "32.80 / 18.67 / 23.79"),
    "biflag": ("BiFlaG", "36.50 / 25.97 / 30.35"),
    "mrc-ner": ("MRC NER", "39.59 / 27.39 / 32.38"),
    "scope": ("SCOPE", "41.15 / 39.70 / 40.41"),
}
# With the F1 of its Tables 5 and 6, on RoBERTa.
_VARIANTS = {
    "scope": ("SCOPE", 40.14),
    "repeat": ("SCOPE again, in bfloat16", None),
    "no-syntactic": ("No syntactic edges", 39.65),
    "no-semantic": ("No semantic edges", 39.46),
    "no-graph": ("No graph", None),
    "no-pu": ("No PU", 36.09),
    "paper-parts": ("No parse features or boundary loss", None),
    "prior-1.5": ("`prior_scale` 1.5", 39.32),
    "prior-1.75": ("`prior_scale` 1.75", 39.43),
    "prior-2.25": ("`prior_scale` 2.25", 39.20),
    "prior-2.5": ("`prior_scale` 2.5", 38.22),
}


def gap_interval(own: Any, other: Any) -> list[float]:
    """For one tuned F1 less another, both on the same draws of articles."""
    first, second = (resampled_f1(np.transpose(run["by_article"])) for run in (own, other))
    return interval(first - second)


def _gap(name: str) -> str:
    if name == "scope":
        return ""
    own, scope = result(f"comparison-{name}"), result("comparison-scope")
    gaps = own["tuned"]["f1"] - scope["tuned"]["f1"], *gap_interval(own, scope)
    return "{:+.1f} ({:+.1f} to {:+.1f})".format(*(100 * gap for gap in gaps)).replace("-", "−")


def baselines() -> Table:
    yield "Method", "Rule", *SPAN_COLUMNS, "The paper's P / R / F1, quoted"
    for name, (label, quoted) in _METHODS.items():
        if name == "ent":
            yield label, "", *span_cells(result("extraction-entities-squad-test"), 1), quoted
            continue
        own = result(f"comparison-{name}")
        yield label, "Its own", *span_cells(own["default"], 1), quoted
        yield "", "Tuned", *span_cells(own["tuned"], 1), ""


def ablations() -> Table:
    tuned = "Tuned: F1", "Interval", "Against SCOPE"
    yield "Variant", "At 0.5: P", "R", "F1", "Spans", "The paper's F1, quoted", *tuned
    for name, (label, quoted) in _VARIANTS.items():
        paper = f"{quoted:.2f}" if quoted else ""
        own = result(f"comparison-{name}")
        *percents, _, spans = span_cells(own["default"], 1)
        yield label, *percents, spans, paper, *span_cells(own["tuned"], 1)[2:4], _gap(name)


def seeds() -> Table:
    repeats: dict[str, list[str]] = {}
    for run, (name, _) in RESEEDED.items():
        repeats.setdefault(name, [name]).append(run)
    yield "Tuned F1", "Seed 0", "Seed 1", "Seed 2", "Mean"
    for name, runs in repeats.items():
        scores = [100 * result(f"comparison-{run}")["tuned"]["f1"] for run in runs]
        yield (_METHODS | _VARIANTS)[name][0], *(f"{f1:.1f}" for f1 in (*scores, fmean(scores)))


def new_spans() -> Table:
    yield "Spans", "A paragraph", "`score_q`", "`score_w`", "`question_worthy`"
    for name in ("gold", *_METHODS):
        label = "People's labels" if name == "gold" else _METHODS[name][0]
        own = result(f"new-spans-{name}")
        parts = (f"{own[score]:.3f}" for score in ("score_q", "score_w"))
        whole = f"{own['question_worthy']:.3f} ± {own['margin']:.3f}"
        yield label, f"{own['a paragraph']:.1f}", *parts, whole


def ratings() -> Table:
    yield "Spans", "Count", "Accuracy", "Missing rate"
    for name, own in result("ratings")["sources"].items():
        shares = (own[key] for key in ("accuracy", "missing_rate"))
        label = name[0].upper() + name[1:]
        yield label, own["spans"], *("" if s is None else f"{100 * s:.0f}%" for s in shares)


def wikipedia() -> Table:
    yield "Trained on", "Pairs", "Passages", "Copied share", "SQuAD F1", "NewsQA F1"
    for name, own in figures("downstream-wikipedia").items():
        about = f"{own['pairs']:,}", own["passages"], f"{own['copied_share']:.2f}"
        yield name.capitalize(), *about, with_error(own["squad"]), with_error(own["newsqa"])


def news() -> Table:
    runs = figures("downstream-news")
    yield "Reader", "Before", "With verified pairs", "With unverified pairs"
    readers = ("New", "", "new reader"), ("Trained on SQuAD", with_error(runs["before"]), "after")
    for label, before, name in readers:
        yield label, before, *(with_error(own["newsqa"]) for own in runs[name].values())
