"""Options that several commands share."""

import argparse
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

_OTHER_SUFFIXES = (".apkg", ".csv", ".gift", ".htm", ".html", ".parquet")


def given(args: argparse.Namespace, names: Iterable[str]) -> dict[str, Any]:
    """The options that the user set, so that each default stands once, in the library."""
    return {name: value for name in names if (value := getattr(args, name, None)) is not None}


def add_output(parser: argparse.ArgumentParser, formats: Sequence[str] = ()) -> None:
    parser.add_argument("-o", "--output", type=output_path, help="default: standard output")
    parser.add_argument("--overwrite", action="store_true", help="replace an existing output")
    if formats:
        parser.add_argument(
            "--format", choices=formats, help="default: text on a terminal, else jsonl"
        )


def check_suffix(args: argparse.Namespace) -> None:
    """The name does not choose the format: a .csv file, for one, would become a quiz."""
    if not args.format and args.output and args.output.suffix.lower() in _OTHER_SUFFIXES:
        raise ValueError(f"{args.output}: would hold JSON Lines; say which --format you want")


def add_dataset(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "dataset",
        help="squad, drop, an exported Parquet folder, or a file: SQuAD's JSON, "
        "or JSON Lines or Parquet of context and spans",
    )
    parser.add_argument(
        "--data-dir", help="a folder with the official files, instead of a download"
    )


def add_device(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--device", default="auto", help="cpu, cuda, mps (default: the best there)")


def add_extractor(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--model", default="small", help="small (default), base, a folder or Hub id"
    )
    parser.add_argument(
        "--threshold",
        type=float,
        help="a span's least score (default: the model's, and half of that when making pairs)",
    )
    add_device(parser)
    add_backend(parser)


def add_backend(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--backend",
        choices=["auto", "torch", "int8"],
        default="auto",
        help="default: int8 on a CPU if the 'fast' extra is installed, else torch",
    )


DECODING = ("threshold", "top_k", "allow_overlap")


def add_decoding(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--top-k", type=int, help="at most this many spans a document")
    parser.add_argument("--allow-overlap", action="store_true", help="keep overlapping spans too")
    parser.add_argument("--batch-size", type=int, default=8, help="windows at a time (default: 8)")


PARTS = ("generator", "reader", "salience", "device", "precision")


def add_parts(parser: argparse.ArgumentParser, precision: str) -> None:
    add, paper = parser.add_argument, "'paper' for the SCOPE paper's model"
    add("--generator", help=f"asks questions: a folder, a Hub id, openai:MODEL[@URL], or {paper}")
    add("--reader", help=f"answers them: a folder, a Hub id, or {paper}")
    add("--salience", help="rates how much a sentence matters: a folder or a Hub id")
    add_precision(parser, precision)


def add_precision(parser: argparse.ArgumentParser, precision: str) -> None:
    parser.add_argument(
        "--precision",
        choices=["auto", "float32", "bfloat16"],
        default=precision,
        help=f"of generator and reader; auto is what is fast here (default: {precision})",
    )


def output_path(name: str) -> Path | None:
    return None if name == "-" else Path(name)
