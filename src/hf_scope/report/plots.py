"""A study's figure, drawn with matplotlib."""

from math import ceil
from pathlib import Path
from typing import Any

from hf_scope.backends.extras import import_extra

Records = list[dict[str, Any]]

_ROLE_COLOURS = {"question": "tab:red", "context": "tab:green", "answer": "tab:blue"}  # Figure 3's.


def require_plots() -> Any:
    """Call it before a long run, to fail early."""
    return import_extra("matplotlib.figure", "study")


def plot_study(result: dict[str, Any], path: Path) -> None:
    figure = require_plots().Figure(layout="constrained")
    if result["study"] == "representations":
        _scatters(figure, [run for run in result["runs"] if run["seed"] == 0])
    elif result["study"] in ("types", "overlap"):
        _curves(figure, result["summary"])
    else:
        _bars(figure, result["summary"])
    backbone = Path(result["settings"]["backbone"]).name
    figure.suptitle(f"{result['study']}: {backbone}, {result['preset']} preset", parse_math=False)
    figure.savefig(path, dpi=100)


def _curves(figure: Any, summary: Records) -> None:
    """A panel for each test, and a line for each kind of training data."""
    tests = _distinct(summary, "tested_on")
    for axes, test in zip(_grid(figure, len(tests), sharey=True), tests, strict=True):
        for name in _distinct(summary, "trained_on"):
            own = [r for r in summary if (r["trained_on"], r["tested_on"]) == (name, test)]
            sizes, f1 = [r["size"] for r in own], [r["f1"] for r in own]
            axes.errorbar(sizes, f1, _errors(own), marker="o", capsize=2, label=name)
        axes.set(title=f"tested on {test}", xscale="log")
        axes.set_xticks(sizes := _distinct(summary, "size"), map(str, sizes))
        axes.minorticks_off()
    figure.supxlabel("training questions")
    figure.supylabel("F1 ± standard error over questions")
    _legend(figure, title="trained on")


def _bars(figure: Any, summary: Records) -> None:
    """A group for each reader, and a bar for each test."""
    figure.set_size_inches(9, 4)
    axes, readers = figure.subplots(), _distinct(summary, "trained_on")
    places: dict[Any, Any] = {}
    for number, name in enumerate(readers):
        own = [r["tested_on"] for r in summary if r["trained_on"] == name]
        places |= {(name, t): number + 0.2 * (n - (len(own) - 1) / 2) for n, t in enumerate(own)}
    for test in _distinct(summary, "tested_on"):
        rows = [r for r in summary if r["tested_on"] == test]
        at, f1 = [places[r["trained_on"], test] for r in rows], [r["f1"] for r in rows]
        bars = axes.bar(at, f1, 0.19, yerr=_errors(rows), label=test.replace("_", " "))
        axes.bar_label(bars, fmt="%.0f")
    axes.set_xticks(range(len(readers)), [name.replace("_", " ") for name in readers])
    axes.set(xlabel="trained on", ylabel="F1 ± standard error over questions", ymargin=0.1)
    _legend(figure, title="tested on")


def _scatters(figure: Any, runs: Records) -> None:
    for axes, run in zip(_grid(figure, len(runs)), runs, strict=True):
        for role, points in run["points"].items():
            axes.scatter(*zip(*points, strict=True), s=5, color=_ROLE_COLOURS[role], label=role)
        axes.set(title=f"step {run['step']}", xticks=[], yticks=[])
    _legend(figure, title="tokens of the", markerscale=3)


def _grid(figure: Any, count: int, **options: Any) -> list[Any]:
    columns = min(count, 3 if count <= 9 else 6)
    rows = ceil(count / columns)
    figure.set_size_inches(2.8 * columns + 2, 2.6 * rows + 0.6)
    panels = list(figure.subplots(rows, columns, squeeze=False, **options).flat)
    for unused in panels[count:]:
        unused.remove()
    return panels[:count]


def _legend(figure: Any, **options: Any) -> None:
    entries = figure.axes[0].get_legend_handles_labels()
    figure.legend(*entries, loc="outside right center", **options)


def _distinct(records: Records, key: str) -> list[Any]:
    return list(dict.fromkeys(record[key] for record in records))


def _errors(records: Records) -> list[float]:
    return [record["f1_error"] or 0 for record in records]
