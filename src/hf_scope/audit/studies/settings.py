"""A study's settings: the paper's (appendix A.1), and reduced ones for a CPU."""

from dataclasses import dataclass, replace
from typing import Any

STUDIES = ("types", "overlap", "context", "corruption", "representations")
PRESETS = ("paper", "reduced")


def _check_positive(settings: object, *names: str) -> None:
    for name in names:
        if (value := getattr(settings, name)) is not None and not value > 0:
            raise ValueError(f"{name} must be above 0, got {value}")


@dataclass(frozen=True, kw_only=True)
class ReaderRecipe:
    """How one reader is trained. A `light` one has no dropout and frozen word embeddings."""

    backbone: str = "google-bert/bert-base-uncased"
    learning_rate: float = 3e-5
    epochs: float = 2
    batch_size: int = 24
    warmup: float = 0.0
    max_tokens: int = 384
    stride: int = 128
    light: bool = False

    def __post_init__(self) -> None:
        _check_positive(self, "learning_rate", "epochs", "batch_size", "max_tokens", "stride")


@dataclass(frozen=True, kw_only=True)
class Plan:
    """What a study trains and tests on. None is "all".

    `sizes` are the points of a learning curve, and `train_size` serves the other studies.
    `context_words` cuts each context to that many words around its answer. `checkpoints` are the
    steps at which `probes` questions' tokens are looked at, besides the last one.
    """

    sizes: tuple[int, ...] = (500, 1000, 2000, 4000, 8000)
    train_size: int | None = None
    dev_size: int | None = None
    context_words: int | None = None
    seeds: int = 1
    checkpoints: tuple[int, ...] = (*range(0, 1000, 100), *range(1000, 8000, 1000))
    probes: int = 500

    def __post_init__(self) -> None:
        _check_positive(self, "train_size", "dev_size", "context_words", "seeds", "probes")
        if not self.sizes or min(self.sizes) < 1:
            raise ValueError(f"sizes must be above 0, got {list(self.sizes)}")


_REDUCED_RECIPE = ReaderRecipe(
    backbone="sentence-transformers/all-MiniLM-L6-v2",
    learning_rate=2e-4,
    epochs=1,
    batch_size=8,
    warmup=0.1,
    light=True,
)
_REDUCED_PLANS = {
    "types": Plan(sizes=(500, 2000), dev_size=1200, context_words=35),
    "overlap": Plan(sizes=(500, 2000), dev_size=1200, context_words=35, seeds=2),
    "context": Plan(train_size=3200, dev_size=800),
    "corruption": Plan(train_size=1600, dev_size=600, context_words=35, seeds=3),
    "representations": Plan(
        train_size=3200, context_words=35, checkpoints=(0, 25, 50, 100, 200), probes=250
    ),
}


def study_settings(study: str, preset: str, **changes: Any) -> tuple[ReaderRecipe, Plan]:
    if study not in STUDIES or preset not in PRESETS:
        raise ValueError(f"no study {study!r} with the preset {preset!r}")
    recipe, plan = ReaderRecipe(), Plan(seeds=3 if study == "corruption" else 1)
    if preset == "reduced":
        recipe, plan = _REDUCED_RECIPE, _REDUCED_PLANS[study]
    own = {name: changes.pop(name) for name in vars(recipe) if name in changes}
    return replace(recipe, **own), replace(plan, **changes)
