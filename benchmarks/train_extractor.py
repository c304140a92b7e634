"""Train `base`, or the first stage of `small`, on SQuAD's train split, less the tuning articles."""

from pathlib import Path

import torch

from benchmarks.common import arguments, squad, trained
from hf_scope import ScopeModel, ScopeProcessor
from hf_scope.extractor.inference import Extractor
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


def train(name: str, data: Path, work: Path) -> Extractor:
    torch.manual_seed(0)
    model = ScopeModel.from_encoder_pretrained(BACKBONES[name], **SETTINGS)
    start = model, ScopeProcessor.from_config(model.config)
    return trained(name, start, *split_tuning(squad(data, "train")), RECIPES[name], work)


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("name", choices=RECIPES)
    train(**vars(parser.parse_args()))
