"""Run one study, and gather its results."""

from collections import defaultdict
from dataclasses import asdict
from pathlib import Path
from statistics import fmean, stdev
from typing import Any

from hf_scope.audit.sampling import drawn
from hf_scope.audit.sources import DatasetLike
from hf_scope.audit.studies import experiments
from hf_scope.audit.studies.data import split_by_article, study_rows
from hf_scope.audit.studies.readers import StudyReader
from hf_scope.audit.studies.representations import representations_study
from hf_scope.audit.studies.settings import study_settings
from hf_scope.audit.studies.workshop import FORMAT_VERSION, Workshop
from hf_scope.questions.types import QuestionClassifier


def run_study(
    study: str,
    dataset: DatasetLike,
    folder: Path,
    *,
    dev: DatasetLike | None = None,
    preset: str = "paper",
    classifier: str = "types",
    device: str = "auto",
    **changes: Any,
) -> dict[str, Any]:
    """Readers that `folder` already holds are not trained again. `changes` override the preset."""
    recipe, plan = study_settings(study, preset, **changes)
    rows = study_rows(dataset)
    train, tests = split_by_article(rows) if dev is None else (rows, study_rows(dev))
    workshop = Workshop(folder, StudyReader(recipe, device))
    setup = experiments.Setup(train, drawn(tests, plan.dev_size, 0), plan, workshop)
    studies = {
        "types": lambda setup: experiments.types_study(
            setup, QuestionClassifier(classifier, device)
        ),
        "overlap": experiments.overlap_study,
        "context": experiments.context_study,
        "corruption": experiments.corruption_study,
        "representations": representations_study,
    }
    if not (runs := list(studies[study](setup))):
        raise ValueError(f"too few training questions for {min(plan.sizes)}: give smaller --sizes")
    return {
        "format_version": FORMAT_VERSION,
        "study": study,
        "preset": preset,
        "settings": asdict(recipe) | asdict(plan),
        "train_questions": len(train),
        "dev_questions": len(tests),
        "summary": _separations(runs) if study == "representations" else _over_seeds(runs),
        "runs": runs,
    }


def _over_seeds(runs: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """`f1_error` comes from the choice of test questions, and `f1_spread` from the seed."""
    return [
        key
        | {"seeds": len(own), "questions": own[0]["questions"]}
        | _means(own, "exact_match", "f1", "f1_error")
        | {"f1_spread": stdev(run["f1"] for run in own) if len(own) > 1 else None}
        for key, own in _groups(runs, "trained_on", "size", "tested_on")
        if own[0]["questions"]
    ]


def _separations(runs: list[dict[str, Any]]) -> list[dict[str, Any]]:
    names = ("question_from_context", "answer_from_context")
    return [key | _means(own, *names) for key, own in _groups(runs, "step")]


def _groups(runs: list[dict[str, Any]], *names: str) -> list[tuple[dict[str, Any], list[Any]]]:
    groups = defaultdict(list)
    for run in runs:
        groups[tuple(run[name] for name in names)].append(run)
    return [(dict(zip(names, key, strict=True)), own) for key, own in groups.items()]


def _means(runs: list[dict[str, Any]], *names: str) -> dict[str, float | None]:
    return {n: None if runs[0][n] is None else fmean(run[n] for run in runs) for n in names}
