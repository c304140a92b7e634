"""Audits and studies as plain text."""

from collections.abc import Sequence
from typing import Any

from hf_scope.report.audit_tables import FAULTS, Audit, findings, names, tables

_IDS_SHOWN = 3


def audit_summary(audits: Sequence[Audit]) -> str:
    rows = [["", *map(_printable, names(audits))]]
    for table in tables(audits).values():
        rows += [[table.title], *([f"  {label}", *cells] for label, cells in table.rows)]
    lines = _aligned(rows)
    for name, audit in zip(names(audits), audits, strict=True):
        if faults := {kind: found for kind, found in findings(audit).items() if found}:
            lines += ["", f"First faults of {_printable(name)} (--json has all)"]
        for kind, found in faults.items():
            ids = list(dict.fromkeys(finding["id"] for finding in found))[:_IDS_SHOWN]
            lines.append(f"  {FAULTS[kind]}: {_printable('; '.join(ids))}")
    return "\n".join(lines)


def study_summary(result: dict[str, Any]) -> str:
    summary = result["summary"]
    return "\n".join(_aligned([list(summary[0]), *([*map(_cell, r.values())] for r in summary)]))


def _cell(value: Any) -> str:
    return "-" if value is None else f"{value:.1f}" if isinstance(value, float) else str(value)


def _aligned(rows: list[list[str]]) -> list[str]:
    """The first column to the left, the others to the right."""
    widths = [max(len(row[n]) for row in rows if n < len(row)) for n in range(len(rows[0]))]
    return [
        "   ".join([label.ljust(widths[0]), *map(str.rjust, cells, widths[1:])]).rstrip()
        for label, *cells in rows
    ]


def _printable(text: str) -> str:
    """An id must not steer the terminal."""
    return "".join(character if character.isprintable() else "?" for character in text)
