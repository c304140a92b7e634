"""The figures of one or two audits as tables, for the terminal and for the page."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any

Audit = dict[str, Any]

FAULTS = {
    "offset_errors": "Answer not at its offset",
    "malformed_row": "Malformed row",
    "empty_id": "Empty id",
    "empty_question": "Empty question",
    "empty_context": "Empty context",
    "empty_answer": "Empty answer",
    "repeated_id": "Repeated id",
    "repeated_question": "Question repeated on its context",
    "reused_question": "Question reused on another context",
    "answer_in_question": "Question contains its answer",
    "leaked_question": "Question is in the other split",
    "leaked_context": "Context is in the other split",
}
_READER_GROUPS = {"by_type": "", "by_difficulty": " by BLEU", "by_copied_share": " by copied share"}


@dataclass(frozen=True)
class Table:
    """Each row has a label, and a cell for each audit."""

    title: str
    rows: list[tuple[str, list[str]]]


def names(audits: Sequence[Audit]) -> list[str]:
    """The files' names, or their paths if the names are the same."""
    short = [PurePath(audit["name"]).name for audit in audits]
    return short if len(set(short)) == len(short) else [audit["name"] for audit in audits]


def findings(audit: Audit) -> dict[str, list[dict[str, Any]]]:
    return {"offset_errors": audit["offset_errors"], **audit["faults"]}


def tables(audits: Sequence[Audit]) -> dict[str, Table]:
    """The audits must have been made with the same options."""
    built = {}
    for key, (title, cells) in _SECTIONS.items():
        if audits[0].get(key, True) is not None:
            columns = [cells(audit) for audit in audits]
            built[key] = Table(title, [(row, [c[row] for c in columns]) for row in columns[0]])
    return built


def _size(audit: Audit) -> dict[str, str]:
    return {
        key.capitalize(): f"{audit[key]:,}" for key in ("questions", "contexts", "unanswerable")
    }


def _types(audit: Audit) -> dict[str, str]:
    return {name: f"{share:.1f}%" for name, share in audit["question_types"].items()}


def _difficulty(audit: Audit) -> dict[str, str]:
    bleu, copied = (audit["difficulty"][name] for name in ("bleu_overlap", "copied_share"))
    easy, difficult = audit["difficulty"]["halves"].values()
    correlation = "correlation_with_context_length"

    def pair(name: str, form: str) -> str:
        return f"{_number(easy[name], form)} / {_number(difficult[name], form)}"

    return {
        "BLEU-3, median": _number(bleu["median"], ".2g"),
        "BLEU-3, correlation with context length": _number(bleu[correlation], "+.2f"),
        "Copied share, mean": _number(copied["mean"], ".2f"),
        "Copied share, correlation with context length": _number(copied[correlation], "+.2f"),
        "Easy / difficult half: questions": pair("questions", ","),
        "Easy / difficult half: copied share": pair("copied_share", ".2f"),
        "Easy / difficult half: words a context": pair("context_words", ".0f"),
    }


def _answers(audit: Audit) -> dict[str, str]:
    return {
        "Words, mean": _number(audit["answers"]["mean_words"], ".1f"),
        "Start in the context, mean": _number(audit["answers"]["mean_position"], ".0%"),
    }


def _faults(audit: Audit) -> dict[str, str]:
    counts = {FAULTS[kind]: f"{len(found):,}" for kind, found in findings(audit).items()}
    repairs = sum(bool(error["repair"]) for error in audit["offset_errors"])
    if repairs:
        counts[FAULTS["offset_errors"]] += f" ({repairs:,} repairable)"
    return counts


def _missing(audit: Audit) -> dict[str, str]:
    missing = audit["missing"]
    return {
        "Contexts searched": f"{missing['contexts']:,}",
        "Spans extracted": f"{missing['extracted']:,}",
        "Of those, not labelled": f"{len(missing['spans']):,}",
        "Not labelled, a context": f"{missing['per_context']:.1f}",
    }


def _reader(audit: Audit) -> dict[str, str]:
    reader = audit["reader"]
    rows = {"All": reader["overall"]}
    for group, suffix in _READER_GROUPS.items():
        rows |= {name[0].upper() + name[1:] + suffix: own for name, own in reader[group].items()}
    rows |= {f"Answerable, {n.replace('_', ' ')}": own for n, own in reader["conditions"].items()}
    cells = {
        name: f"{_number(own['exact_match'], '.1f')} / {_number(own['f1'], '.1f')} "
        f"({own['questions']:,})"
        for name, own in rows.items()
    }
    return cells | {"Refused by the reader, scored 0": f"{len(reader['refused']):,}"}


def _number(value: float | None, form: str) -> str:
    return "-" if value is None else format(value, form)


_SECTIONS = {
    "size": ("Size", _size),
    "question_types": ("Question types", _types),
    "difficulty": ("Difficulty", _difficulty),
    "answers": ("Answers", _answers),
    "faults": ("Faults", _faults),
    "missing": ("Missing spans", _missing),
    "reader": ("Reader: exact match / F1 (questions)", _reader),
}
