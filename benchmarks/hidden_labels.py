"""Does PU learning earn its place? Hide training labels, and compare it with plain training."""

import random
from pathlib import Path
from typing import Any

from datasets import Dataset

from benchmarks.common import arguments, record, squad, trained
from benchmarks.train_extractor import BACKBONES
from hf_scope.text.span_scores import score_rows
from hf_scope.training.settings import Recipe
from hf_scope.training.splits import split_tuning
from hf_scope.training.starting import start_from

SQUAD_MISSING_RATE = 0.5
RECIPE = Recipe(epochs=1, learning_rate=3e-4, frozen_layers=4, encoder_dropout=False)


def hide(rows: Dataset, share: float) -> Dataset:
    chance = random.Random(0)
    return Dataset.from_list(
        [row | {"spans": [s for s in row["spans"] if chance.random() >= share]} for row in rows]
    )


def compare(train: Dataset, tuning: Dataset, test: Dataset, share: float, work: Path) -> Any:
    """The threshold is tuned on rows whose labels are all there, which favours plain training."""
    result = {}
    for loss in ("nnpu", "plain"):
        settings = {"loss": loss, "missing_rate": 1 - (1 - SQUAD_MISSING_RATE) * (1 - share)}
        start = start_from(BACKBONES["small"], settings, RECIPE.seed)
        extractor = trained(
            f"hidden-{share}-{loss}", start, hide(train, share), tuning, RECIPE, work
        )
        tuned = extractor.decoding().threshold
        found = list(extractor.extract(test["context"], extractor.decoding(min(tuned, 0.5))))
        for rule, threshold in (("at 0.5", 0.5), ("tuned", tuned)):
            kept = [[span for span in own if span["score"] >= threshold] for own in found]
            result[f"{loss}, {rule}"] = score_rows(kept, test) | {"threshold": threshold}
    return result


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--paragraphs", type=int, default=2000, help="to train on")
    args = parser.parse_args()

    train, tuning = split_tuning(squad(args.data, "train"))
    train = train.shuffle(seed=0).select(range(args.paragraphs))
    tuning = tuning.shuffle(seed=0)
    halves = tuning.select(range(240)), tuning.select(range(240, len(tuning)))
    record(
        "hidden-labels",
        {f"{share:.0%} hidden": compare(train, *halves, share, args.work) for share in (0.5, 0.75)},
    )


if __name__ == "__main__":
    main()
