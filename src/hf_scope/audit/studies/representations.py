"""Figure 3: where question, context and answer tokens lie as a reader is trained."""

import logging
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from transformers import TrainerCallback

from hf_scope.audit.studies.experiments import Records, Setup
from hf_scope.audit.studies.features import Window
from hf_scope.audit.studies.readers import StudyReader
from hf_scope.audit.studies.workshop import digest
from hf_scope.backends.extras import import_extra
from hf_scope.text.batching import by_length

logger = logging.getLogger(__name__)

ROLES = ("question", "context", "answer")
_FOLDS = 5


@dataclass(frozen=True)
class _Probe:
    """A window, and the place of one token for each of `ROLES`."""

    window: Window
    places: list[int]


def representations_study(setup: Setup) -> Records:
    """A record for each checkpoint: t-SNE points by role, and how well the roles separate."""
    import_extra("sklearn", "study")  # Before the training, not after it.
    reader, plan = setup.workshop.reader, setup.plan
    rows = setup.crop(setup.dev[: plan.probes])
    probes = list(_probes([window for row in rows for window in reader.windows(row)]))
    if len(probes) < _FOLDS:
        raise ValueError(f"this study needs {_FOLDS} test questions or more, got {len(probes)}")
    for seed in range(plan.seeds):
        train = setup.training_sample(seed)
        folder = setup.workshop.folder(train, seed, digest([plan.checkpoints], rows))
        if not (folder / "done").exists():
            snapshots = _Snapshots(reader, probes, plan.checkpoints, folder)
            reader.train(train, seed, folder / "checkpoints", [snapshots])
            (folder / "done").touch()
            shutil.rmtree(folder / "checkpoints")
        for path in sorted(folder.glob("*.npy"), key=lambda path: int(path.stem)):
            logger.info("t-SNE of step %s", path.stem)
            yield {"step": int(path.stem), "seed": seed, **_describe(np.load(path))}


def _probes(windows: list[Window]) -> Iterator[_Probe]:
    chance = Random(0)
    for window in windows:
        others = [place for place in window.context if place not in window.answer]
        if window.answer and others:
            roles = (window.question, others, window.answer)
            yield _Probe(window, [chance.choice(places) for places in roles])


class _Snapshots(TrainerCallback):
    """Keeps the probes' last hidden states, [probes, roles, hidden], rather than whole models."""

    def __init__(
        self, reader: StudyReader, probes: list[_Probe], steps: tuple[int, ...], folder: Path
    ) -> None:
        self.reader, self.probes, self.steps, self.folder = reader, probes, steps, folder

    def on_train_begin(self, args: Any, state: Any, control: Any, **kwargs: Any) -> None:
        self.on_step_end(args, state, control, **kwargs)

    def on_step_end(self, args: Any, state: Any, control: Any, **kwargs: Any) -> None:
        if state.global_step not in (*self.steps, state.max_steps):
            return
        model = kwargs["model"].eval()

        def vectors(batch: list[_Probe]) -> list[torch.Tensor]:
            output = self.reader.run(model, [p.window for p in batch], output_hidden_states=True)
            states = output.hidden_states[-1].float().cpu()
            return [own[probe.places] for own, probe in zip(states, batch, strict=True)]

        found = by_length(vectors, self.probes, lambda probe: probe.window.context.stop, 16)
        partial = self.folder / "snapshot.partial"
        with partial.open("wb") as file:
            np.save(file, torch.stack(found).numpy())
        partial.replace(self.folder / f"{state.global_step}.npy")
        model.train()


def _describe(vectors: NDArray[Any]) -> dict[str, Any]:
    from sklearn.manifold import TSNE

    flat = vectors.reshape(-1, vectors.shape[-1])
    points = TSNE(perplexity=min(30, len(vectors)), random_state=0).fit_transform(flat)
    by_role = points.astype(float).round(2).reshape(len(vectors), len(ROLES), 2).swapaxes(0, 1)
    question, context, answer = vectors.swapaxes(0, 1)
    return {
        "probes": len(vectors),
        "question_from_context": _separation(question, context),
        "answer_from_context": _separation(answer, context),
        "points": dict(zip(ROLES, by_role.tolist(), strict=True)),
    }


def _separation(first: NDArray[Any], second: NDArray[Any]) -> float:
    """A linear classifier's accuracy in percent, on questions that it did not learn from.

    Distances in a t-SNE plot mean little, so this puts a number to what the plot suggests.
    """
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import GroupKFold, cross_val_score

    roles, questions = np.repeat([0, 1], len(first)), np.tile(np.arange(len(first)), 2)
    classifier, folds = LogisticRegression(max_iter=1000), GroupKFold(_FOLDS)
    scores = cross_val_score(classifier, np.r_[first, second], roles, groups=questions, cv=folds)
    return 100 * float(scores.mean())
