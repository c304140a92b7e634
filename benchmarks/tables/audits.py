"""The tables of docs/auditing.md and docs/studies.md."""

from typing import Any

from benchmarks.tables.cells import Table, result, with_error
from hf_scope.audit.transforms import CORRUPTIONS
from hf_scope.questions.types import QUESTION_TYPES

_FILES = {
    "squad-dev": "SQuAD 1.1 dev",
    "squad2-dev": "SQuAD 2.0 dev",
    "newsqa-dev": "NewsQA dev",
    "bioasq-dev": "BioASQ dev",
}
_PAPER_CORRUPTED = {"shuffle_words": 77.47, "random_tokens": 61.40, "remove_inner_words": 77.78}


def faults() -> Table:
    found = "Offset errors", "Repairable", "Repeated questions", "Answer in question"
    yield "Data set", "Questions", *found, "CPU seconds"
    for name, title in _FILES.items():
        audit = result(f"audit-{name}")
        counts = [audit["questions"], sum(audit["offset_errors"].values()), audit["repairable"]]
        counts += [audit["faults"][kind] for kind in ("repeated_question", "answer_in_question")]
        yield title, *(f"{count:,}" for count in (*counts, audit["cpu_seconds"]))


def probe() -> Table:
    yield "Contexts", "Changed", "Exact match", "F1 ± standard error"
    for name, own in result("audit-squad-dev-probe")["reader"]["conditions"].items():
        yield f"`{name}`", own["changed"], f"{own['exact_match']:.1f}", with_error(own)


def _study(name: str, data: str = "squad") -> dict[tuple[str, str], Any]:
    """By what was trained on and tested on, at the largest size."""
    rows = sorted(result(f"study-{name}-{data}")["summary"], key=lambda row: row["size"])
    return {(row["trained_on"], row["tested_on"]): row for row in rows}


def types() -> Table:
    rows, tests = _study("types"), (*QUESTION_TYPES, "all")
    yield "Trained on", *(f"On {test}" for test in tests)
    for trained in QUESTION_TYPES:
        cells = {test: f"{rows[trained, test]['f1']:.1f}" for test in tests}
        yield trained, *(f"**{cell}**" if test == trained else cell for test, cell in cells.items())


def overlap() -> Table:
    rows = _study("overlap")
    yield "Trained on", "On the easy half", "On the difficult half", "On all", "Spread of seeds"
    for measure, title in (("bleu", "BLEU-3"), ("copied", "Copied share")):
        halves = f"{measure} easy", f"{measure} difficult"
        for trained in halves:
            own = [rows[trained, test] for test in (*halves, "all")]
            label = trained.replace(measure, f"{title},")
            yield label, *(f"{row['f1']:.1f}" for row in own), f"{own[-1]['f1_spread']:.1f}"


def context() -> Table:
    rows, names = _study("context"), ("original", "single_sentence")
    yield "Trained on", "On whole contexts", "On single sentences"
    for trained, label in zip(names, ("Whole contexts", "Single sentences"), strict=True):
        yield label, *(with_error(rows[trained, test]) for test in names)


def corruption() -> Table:
    rows = _study("corruption")
    yield "Corruption", "In testing", "In training", "In both", "The paper, quoted"
    yield "None", *[f"{rows['original', 'original']['f1']:.1f}"] * 3, 80.96
    for name in CORRUPTIONS:
        own = rows["original", name], rows[name, "original"], rows[name, name]
        yield f"`{name}`", *(f"{row['f1']:.1f}" for row in own), f"{_PAPER_CORRUPTED[name]:.2f}"


def representations() -> Table:
    rows = result("study-representations-squad")["summary"]
    yield "Step", *(row["step"] for row in rows)
    for role in ("question", "answer"):
        cells = (f"{row[f'{role}_from_context']:.0f}" for row in rows)
        yield f"{role.capitalize()} against context", *cells
