"""Train `small` or `base` on SQuAD's train split, less the tuning articles."""

import torch

from benchmarks.common import arguments, squad
from hf_scope import ScopeModel, ScopeProcessor
from hf_scope.training.run import train_extractor
from hf_scope.training.settings import Recipe
from hf_scope.training.splits import split_tuning

BACKBONES = {"small": "sentence-transformers/all-MiniLM-L6-v2", "base": "FacebookAI/roberta-base"}
RECIPES = {
    "small": Recipe(
        epochs=2, learning_rate=2e-4, encoder_dropout=False, plain_after=2400, min_spans=4.5
    ),
    "base": Recipe(
        epochs=1.5,
        learning_rate=3e-4,
        lora_rank=32,
        frozen_layers=6,
        plain_after=1400,
        encoder_dropout=False,
        min_spans=4.5,
    ),
}
SETTINGS = {"batch_prior": True, "boundary_loss_weight": 2.0}


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("name", choices=RECIPES)
    args = parser.parse_args()

    torch.manual_seed(0)
    model = ScopeModel.from_encoder_pretrained(BACKBONES[args.name], **SETTINGS)
    summary = train_extractor(
        model,
        ScopeProcessor.from_config(model.config),
        *split_tuning(squad(args.data, "train")),
        args.work / args.name,
        RECIPES[args.name],
        resume=True,
        parse_cache=args.work / "parses.sqlite",
    )
    print(summary)


if __name__ == "__main__":
    main()
