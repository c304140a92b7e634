"""The audit: everything that can be said about a QA data set without training on it."""

import logging
from collections import defaultdict
from pathlib import Path
from typing import Any

from hf_scope.audit import profile
from hf_scope.audit.faults import find_faults, find_leaks
from hf_scope.audit.missing import find_missing
from hf_scope.audit.offsets import offset_errors
from hf_scope.audit.reading import probe_reader
from hf_scope.audit.sampling import drawn
from hf_scope.audit.sources import DatasetLike, Source, read_source
from hf_scope.pretrained.checkpoints import full_name
from hf_scope.pretrained.loading import load_extractor
from hf_scope.questions.parts import DEFAULT_READER, Name, load_reader
from hf_scope.questions.protocols import QuestionReader
from hf_scope.questions.types import QuestionClassifier
from hf_scope.text.language import looks_foreign

logger = logging.getLogger(__name__)

FORMAT_VERSION = 1


def audit_dataset(
    dataset: DatasetLike | Source,
    *,
    against: DatasetLike | Source | None = None,
    reader: bool | Name | QuestionReader | None = None,
    missing: bool | str | Path | None = None,
    sample: int | None = None,
    classifier: str | Path = "types",
    seed: int = 0,
    device: str = "auto",
) -> dict[str, Any]:
    """What a QA data set holds and what is wrong with it, as docs/auditing.md describes.

    Args:
        dataset: A file, or rows in the Hub's SQuAD layout: a `Dataset`, dicts or `Pair`s.
        against: Another split, in which to look for the same questions and contexts.
        reader: True for the default reader, or a name or object as `Harvester` takes them.
        missing: True for the extractor "small", or another's name, to find unlabelled spans.
        sample: How many questions the reader gets, and contexts the extractor. None is all.
        classifier: A sequence classifier with the labels HUM, LOC, ENTY, DESC and NUM.
        seed: For the sample and the corruptions.
        device: Where the models run.
    """
    if sample is not None and sample < 1:
        raise ValueError(f"sample must be 1 or more, got {sample}")
    source = read_source(dataset)
    other = None if against is None else read_source(against)
    if looks_foreign(" ".join(example.question for example in source.examples[:50])):
        logger.warning("%s: this does not look like English, as the models expect", source.name)
    reader = DEFAULT_READER if reader is True else reader or None
    missing = "small" if missing is True else missing or None
    loaded = load_reader(reader, device=device) if reader else None
    extractor = load_extractor(missing, device) if missing else None

    questions = profile.profile(source.examples, QuestionClassifier(classifier, device))
    contexts = defaultdict(list)
    for example in source.examples:
        contexts[example.context].append(example)
    models = {"classifier": classifier, "reader": reader, "extractor": missing}
    return {
        "format_version": FORMAT_VERSION,
        "name": source.name,
        "against": other and other.name,
        "models": {role: _model_name(model) for role, model in models.items()},
        "questions": len(source.examples),
        "contexts": len(contexts),
        "unanswerable": sum(not example.labels for example in source.examples),
        "question_types": profile.type_shares(questions),
        "difficulty": profile.describe_difficulty(questions),
        "answers": profile.describe_answers(questions),
        "offset_errors": [error for e in source.examples for error in offset_errors(e)],
        "faults": find_faults(source) | (find_leaks(source, other) if other else {}),
        "missing": extractor and find_missing(extractor, drawn([*contexts.values()], sample, seed)),
        "reader": loaded and probe_reader(loaded, drawn(questions, sample, seed), seed),
        "by_question": [question.to_dict() for question in questions],
    }


def _model_name(model: object) -> str | None:
    if isinstance(model, str | Path):
        return full_name(str(model))
    return None if model is None else type(model).__name__
