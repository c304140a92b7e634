"""Write a data set as a Parquet folder that plain datasets.load_dataset opens."""

import argparse
from importlib.resources import files
from pathlib import Path

from hf_scope_cli import options, streams


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_dataset(parser)
    parser.add_argument("-o", "--output", type=Path, required=True, help="the folder to write")
    parser.add_argument("--overwrite", action="store_true", help="replace an earlier export")


def run(args: argparse.Namespace) -> int:
    streams.check_output(args.output, args)
    from hf_scope.dataset_scripts import BUILDERS, load_dataset

    from hf_scope.formats.dataset_folder import write_dataset_folder

    splits = load_dataset(args.dataset, args.data_dir)
    name = args.dataset if args.dataset in BUILDERS else "default"
    card = (files("hf_scope.dataset_scripts") / f"{name}.md").read_text(encoding="utf-8")
    write_dataset_folder(splits, args.output, name, card)
    sizes = ", ".join(f"{split} {len(rows):,}" for split, rows in splits.items())
    streams.tell(f"paragraphs written to {args.output}: {sizes}")
    return 0
