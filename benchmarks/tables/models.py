"""The tables of docs/benchmarks.md."""

from benchmarks.tables.cells import SPAN_COLUMNS, Table, figures, result, span_cells

_DATA = {
    "squad-test": "SQuAD test",
    "squad-tuning": "SQuAD tuning",
    "drop-dev": "DROP dev",
    "newsqa-dev": "NewsQA dev",
}


def extraction() -> Table:
    yield "Data", "Extractor", *SPAN_COLUMNS
    for data, title in _DATA.items():
        rows = {"Entities": f"entities-{data}", "`small`": f"small-{data}"}
        if data != "squad-tuning":
            rows["`base`"] = f"base-{data}"
        if data == "squad-test":
            rows |= {f"`{name}`, torch": f"{name}-{data}-torch" for name in ("small", "base")}
        for label, name in rows.items():
            scores = result(f"extraction-{name}")
            yield f"{title} ({scores['paragraphs']:,})", label, *span_cells(scores)
        if data == "drop-dev":
            yield "The same, in folds", "`small`, fine-tuned", *span_cells(result("drop-folds"))


def hidden() -> Table:
    yield "Labels", "Loss and threshold", *SPAN_COLUMNS
    for share, runs in figures("hidden-labels").items():
        for name, scores in runs.items():
            yield share, name.replace("nnpu", "nnPU"), *span_cells(scores, 1)


def worthy() -> Table:
    names = "score_q", "score_w", "question_worthy"
    yield "Spans", *(f"`{name}`" for name in names)
    for kind, scores in figures("question-worthy").items():
        if isinstance(scores, dict) and "score_w" in scores:
            yield kind.capitalize(), *(f"{scores[name]:.3f}" for name in names)
