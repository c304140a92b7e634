"""Fine-tune `small` on DROP dev, by cross-validation over passages."""

from typing import Any

from benchmarks.common import arguments, record, trained
from hf_scope import load_dataset
from hf_scope.text.span_scores import score_rows
from hf_scope.training.settings import Recipe
from hf_scope.training.splits import split_tuning
from hf_scope.training.starting import continue_from

MISSING_RATE = 0.6244  # The paper's Table 1.
RECIPE = Recipe(epochs=2, frozen_layers=2, encoder_dropout=False)


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--folds", type=int, default=3)
    args = parser.parse_args()

    rows = load_dataset("drop", args.data)["validation"].shuffle(seed=0)
    found: list[Any] = [None] * len(rows)
    for fold in range(args.folds):
        rest = rows.select([row for row in range(len(rows)) if row % args.folds != fold])
        start = continue_from("small", {"missing_rate": MISSING_RATE}, RECIPE.seed)
        name = f"drop-{fold}-of-{args.folds}"
        extractor = trained(name, start, *split_tuning(rest), RECIPE, args.work)
        held_out = list(rows["context"])[fold :: args.folds]
        found[fold :: args.folds] = extractor.extract(held_out, extractor.decoding())
    record("drop-folds", {"folds": args.folds, **score_rows(found, rows)})


if __name__ == "__main__":
    main()
