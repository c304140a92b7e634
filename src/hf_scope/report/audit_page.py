"""The audit as one HTML page, with its plots in SVG. It holds no script and fetches nothing."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from hf_scope.report.audit_tables import FAULTS, Audit, findings, names, tables
from hf_scope.report.rendering import render

_ROWS_SHOWN = 200
_CONDITIONS = {
    "original": "original",
    "single_sentence": "sentence",
    "shuffle_words": "shuffled",
    "random_tokens": "random",
    "remove_inner_words": "inner cut",
}


@dataclass(frozen=True)
class _Chart:
    """Columns of `values[label][audit]`. A value that was not measured is None."""

    title: str
    values: dict[str, list[float | None]]

    @property
    def top(self) -> float:
        return max(value or 0 for own in self.values.values() for value in own) or 1


def audit_page(audits: Sequence[Audit]) -> str:
    """Of one audit, or of two side by side."""
    page = render(
        "audit.html",
        version=audits[0]["format_version"],
        audits=audits,
        names=names(audits),
        tables=tables(audits),
        charts=_charts(audits),
        listings=list(map(_listings, audits)),
        shown=_ROWS_SHOWN,
    )
    return "".join(page)


def _charts(audits: Sequence[Audit]) -> dict[str, list[_Chart]]:
    def chart(title: str, values: Callable[[Audit], dict[str, Any]]) -> _Chart:
        series = list(map(values, audits))
        return _Chart(title, {label: [own[label] for own in series] for label in series[0]})

    def f1(group: str) -> Callable[[Audit], dict[str, Any]]:
        return lambda a: {_CONDITIONS.get(n, n): own["f1"] for n, own in a["reader"][group].items()}

    charts = {
        "question_types": [chart("Percent of questions", lambda a: a["question_types"])],
        "difficulty": [
            chart(
                "Percent of questions, by copied share",
                lambda a: a["difficulty"]["copied_share"]["histogram"],
            )
        ],
        "answers": [
            chart("Percent of answers, by words", lambda a: a["answers"]["lengths"]),
            chart(
                "Percent of answers, by start in the context", lambda a: a["answers"]["positions"]
            ),
        ],
    }
    if audits[0]["reader"]:
        charts["reader"] = [
            chart("F1 by question type", f1("by_type")),
            chart("F1 on changed contexts and answers", f1("conditions")),
        ]
    return charts


def _listings(audit: Audit) -> dict[str, dict[str, list[dict[str, Any]]]]:
    """By section and heading, the findings to list."""
    listed = {"faults": {FAULTS[kind]: found for kind, found in findings(audit).items()}}
    if audit["missing"]:
        listed["missing"] = {"Spans, the best first": audit["missing"]["spans"]}
    if audit["reader"]:
        listed["reader"] = {"Refused by the reader": audit["reader"]["refused"]}
    return listed
