"""Fine-tune an extractor, or train a new one on a backbone."""

import argparse
import json
import os
from dataclasses import fields
from pathlib import Path
from typing import Any

from hf_scope_cli import options, streams


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    options.add_dataset(parser)
    add("-o", "--output", type=Path, required=True, help="the model folder to write")
    add("--resume", action="store_true", help="continue the unfinished run in that folder")
    add("--tuning", metavar="FILE", help="for the threshold (default: held out of the data set)")
    start = parser.add_mutually_exclusive_group().add_argument
    start("--model", default="small", help="the extractor to fine-tune (default: small)")
    start("--backbone", help="the encoder of a new model: a Hub id or folder")
    scale = parser.add_mutually_exclusive_group().add_argument
    scale(
        "--missing-rate", type=float, help="γ, the share of answers left unlabelled (default: 0.5)"
    )
    scale("--prior-scale", type=float, help="k = 1 / (1 - γ)")
    add("--prior", type=float, help="π itself (default: k times the labelled share)")
    add("--loss", choices=["nnpu", "upu", "plain"], help="default: nnpu")
    add("--set", type=setting, action="append", default=[], metavar="NAME=VALUE",
        help="a ScopeConfig setting, such as graph_layers=0; most need --backbone")  # fmt: skip
    add("--epochs", type=float, help="default: 3")
    add("--batch-size", type=int, help="default: 8")
    add("--learning-rate", type=float, help="of the encoder (default: 1e-4)")
    add("--head-learning-rate", type=float, help="of the rest (default: 1e-3)")
    add("--frozen-layers", type=int, help="leave this many of the encoder's lower layers alone")
    add("--lora-rank", type=int, help="train LoRA adapters instead of the layers (the lora extra)")
    add(
        "--no-encoder-dropout", dest="encoder_dropout", action="store_false", help="faster on a CPU"
    )
    add("--plain-after", type=int, metavar="STEP", help="finish with the plain loss from this step")
    add("--min-spans", type=float, help="the threshold must give this many spans a paragraph")
    add("--save-steps", type=int, help="steps between checkpoints (default: 200)")
    add("--seed", type=int, help="default: 0")
    options.add_device(parser)


def setting(text: str) -> tuple[str, Any]:
    name, value = text.split("=", 1)
    try:
        return name, json.loads(value)
    except ValueError:
        return name, value


def run(args: argparse.Namespace) -> int:
    from hf_scope import load_dataset
    from hf_scope.backends.extras import import_extra
    from hf_scope.training.run import train_extractor
    from hf_scope.training.settings import Recipe
    from hf_scope.training.splits import split_tuning
    from hf_scope.training.starting import continue_from, start_from

    recipe = Recipe(**options.given(args, (field.name for field in fields(Recipe))))
    if recipe.lora_rank:
        import_extra("peft", "lora")  # Training first needs it after all the data is parsed.
    settings = dict(args.set) | options.given(
        args, ("loss", "missing_rate", "prior_scale", "prior")
    )
    begin = start_from if args.backbone else continue_from
    model, processor = begin(args.backbone or args.model, settings, recipe.seed)
    splits = load_dataset(args.dataset, args.data_dir)
    if "train" not in splits:
        raise ValueError(f"{args.dataset} has no train split, only {', '.join(splits)}")
    rows = splits["train"]
    train, tuning = (
        (rows, load_dataset(args.tuning)["train"]) if args.tuning else split_tuning(rows)
    )
    summary = train_extractor(
        model, processor, train, tuning, args.output, recipe, resume=args.resume
    )
    if os.environ.get("RANK", "0") == "0":
        print(streams.json_line(summary), end="")
    return 0
