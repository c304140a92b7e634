"""The tables of docs/evidence.md."""

from typing import Any

from benchmarks.tables.cells import Table, figures, result, span_cells, with_error

# With the paper's best F1 for each, from its Table 2.
_METHODS = {
    "ent": ("ENT", 20.39),
    "ent-classifier": ("ENT classifier", 29.29),
    "tagger": ("Sequence tagger", 33.45),
    "boundary-aware": ("Boundary-aware NER", 23.79),
    "biflag": ("BiFlaG", 30.35),
    "mrc-ner": ("MRC NER", 32.38),
    "scope": ("SCOPE", 40.41),
}
# With the F1 of its Tables 5 and 6, on RoBERTa.
_VARIANTS = {
    "scope": ("SCOPE", 40.14),
    "seed-1": ("Another seed", None),
    "seed-2": ("A third seed", None),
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


def _compared(rows: dict[str, Any]) -> Table:
    tuned = "Tuned: P", "R", "F1", "Interval", "Spans"
    yield "Method", "Own rule: P", *tuned[1:], *tuned, "The paper's F1, quoted"
    for name, (label, quoted) in rows.items():
        if name == "ent":
            cells = span_cells(result("extraction-entities-squad-test"), 1) + [""] * len(tuned)
        else:
            own = result(f"comparison-{name}")
            cells = span_cells(own["default"], 1) + span_cells(own["tuned"], 1)
        yield label, *cells, f"{quoted:.2f}" if quoted else ""


def baselines() -> Table:
    return _compared(_METHODS)


def ablations() -> Table:
    return _compared(_VARIANTS)


def new_spans() -> Table:
    yield "Spans", "A paragraph", "`score_q`", "`score_w`", "`question_worthy`"
    for name, own in figures("new-spans").items():
        label = "People's labels" if name == "gold" else _METHODS[name][0]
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
    sizes = "Pairs", "Passages", "Copied share", "Words an answer"
    yield "Trained on", *sizes, "SQuAD F1", "NewsQA F1"
    for name, own in figures("downstream-wikipedia").items():
        about = f"{own['pairs']:,}", own["passages"], f"{own['copied_share']:.2f}"
        scores = with_error(own["squad"]), with_error(own["newsqa"])
        yield name.capitalize(), *about, f"{own['answer_words']:.1f}", *scores


def news() -> Table:
    runs = figures("downstream-news")
    yield "Reader", "Before", "With verified pairs", "With unverified pairs"
    readers = ("New", "", "new reader"), ("Trained on SQuAD", with_error(runs["before"]), "after")
    for label, before, name in readers:
        yield label, before, *(with_error(own["newsqa"]) for own in runs[name].values())
