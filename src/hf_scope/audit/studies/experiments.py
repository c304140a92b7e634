"""The four studies that score readers. Each yields a record for every reader and test."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

from hf_scope.audit.difficulty import HALVES, halves
from hf_scope.audit.examples import Row
from hf_scope.audit.sampling import drawn
from hf_scope.audit.scoring import mean_scores
from hf_scope.audit.studies.data import cropped
from hf_scope.audit.studies.settings import Plan
from hf_scope.audit.studies.workshop import Workshop
from hf_scope.audit.transforms import CORRUPTIONS, qa_transform
from hf_scope.questions.overlap import bleu_overlap, copied_share
from hf_scope.questions.types import QUESTION_TYPES, QuestionClassifier
from hf_scope.text.batching import batched

logger = logging.getLogger(__name__)

Records = Iterator[dict[str, Any]]
ORIGINAL = "original"
MEASURES = {"bleu": bleu_overlap, "copied": copied_share}


@dataclass(frozen=True)
class Setup:
    """`dev` is the sample to test on. Contexts are whole: each study crops them."""

    train: list[Row]
    dev: list[Row]
    plan: Plan
    workshop: Workshop

    def crop(self, rows: Sequence[Row]) -> list[Row]:
        return cropped(rows, self.plan.context_words)

    def training_sample(self, seed: int) -> list[Row]:
        return self.crop(drawn(self.train, self.plan.train_size, seed))


def types_study(setup: Setup, classifier: QuestionClassifier) -> Records:
    """Figure 1: a learning curve for each type, tested on each type."""
    kinds = classifier.classify([row["question"] for row in setup.dev])
    parts = {name: [kind == name for kind in kinds] for name in QUESTION_TYPES}
    for seed in range(setup.plan.seeds):
        pools = _by_type(drawn(setup.train, None, seed), classifier, max(setup.plan.sizes))
        yield from _curves(setup, pools, parts, seed)


def overlap_study(setup: Setup) -> Records:
    """Figure 2: a curve for each half, by the paper's BLEU and by the copied share."""
    train, parts = _by_half(setup.train), _by_half(setup.dev)
    for seed in range(setup.plan.seeds):
        order = drawn(range(len(setup.train)), None, seed)
        pools = {name: [setup.train[n] for n in order if own[n]] for name, own in train.items()}
        yield from _curves(setup, pools, parts, seed)


def context_study(setup: Setup) -> Records:
    """Table 2: original contexts against the answer's sentence, in training and in testing."""
    names = (ORIGINAL, "single_sentence")
    tests = {name: _changed(setup.crop(setup.dev), name, 0) for name in names}
    for seed, name in product(range(setup.plan.seeds), names):
        yield from _table_row(setup, name, seed, tests)


def corruption_study(setup: Setup) -> Records:
    """Table 3. The paper speaks both of corrupted training answers and of corrupted test answers,
    so each corruption is tried in training alone, in testing alone, and in both."""
    dev = setup.crop(setup.dev)
    for seed in range(setup.plan.seeds):
        tests = {name: _changed(dev, name, seed) for name in (ORIGINAL, *CORRUPTIONS)}
        yield from _table_row(setup, ORIGINAL, seed, tests)
        for name in CORRUPTIONS:
            yield from _table_row(setup, name, seed, {ORIGINAL: dev, name: tests[name]})


def _table_row(setup: Setup, name: str, seed: int, tests: Mapping[str, list[Row]]) -> Records:
    train = _changed(setup.training_sample(seed), name, seed)
    # The context and corruption studies have the unchanged reader in common.
    scores = setup.workshop.scores(name, train, seed, tests, keep=name == ORIGINAL)
    for test, own in scores.items():
        yield _record(name, len(train), seed, test) | mean_scores(own)


def _curves(
    setup: Setup, pools: Mapping[str, list[Row]], parts: Mapping[str, list[bool]], seed: int
) -> Records:
    dev = setup.crop(setup.dev)
    for (name, pool), size in product(pools.items(), sorted(set(setup.plan.sizes))):
        if len(pool) < size:
            logger.warning("%s has %d training questions: no reader of %d", name, len(pool), size)
            continue
        scores = setup.workshop.scores(name, setup.crop(pool[:size]), seed, {"all": dev})["all"]
        for part, within in {**parts, "all": [True] * len(dev)}.items():
            own = (score for score, inside in zip(scores, within, strict=True) if inside)
            yield _record(name, size, seed, part) | mean_scores(own)


def _record(trained_on: str, size: int, seed: int, tested_on: str) -> dict[str, Any]:
    return {"trained_on": trained_on, "size": size, "tested_on": tested_on, "seed": seed}


def _changed(rows: list[Row], name: str, seed: int) -> list[Row]:
    return rows if name == ORIGINAL else list(map(qa_transform(name, seed), rows))


def _by_type(rows: list[Row], classifier: QuestionClassifier, size: int) -> dict[str, list[Row]]:
    """Classifies only as many rows as it takes to have `size` of each type."""
    pools: dict[str, list[Row]] = {name: [] for name in QUESTION_TYPES}
    for batch in batched(rows, 1024):
        kinds = classifier.classify([row["question"] for row in batch])
        for row, kind in zip(batch, kinds, strict=True):
            pools[kind].append(row)
        if min(map(len, pools.values())) >= size:
            break
    return pools


def _by_half(rows: list[Row]) -> dict[str, list[bool]]:
    """Whether each row is in "bleu easy", "bleu difficult" and so on."""
    parts: dict[str, list[bool]] = {}
    for name, measure in MEASURES.items():
        own = halves([measure(row["question"], row["context"]) for row in rows])
        parts |= {f"{name} {half}": [found == half for found in own] for half in HALVES}
    return parts
