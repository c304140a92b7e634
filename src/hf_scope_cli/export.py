"""Write saved pairs as training data, a retrieval test set, a quiz or a page."""

import argparse
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from hf_scope_cli import delivering, export_options, options, runs, selecting, streams
from hf_scope_cli.inputs import Inputs, add_reading

if TYPE_CHECKING:
    from hf_scope.text.records import Chunk


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "pairs", metavar="PAIRS", help="harvest's JSON Lines; '-' for standard input"
    )
    options.add_output(parser, delivering.FORMATS)
    parser.add_argument(
        "--corpus",
        nargs="+",
        action="extend",
        metavar="INPUT",
        help="what was harvested, if PAIRS.run was not kept; the input options apply to it",
    )
    add_reading(parser)
    parser.add_argument("--reader", help="checks unanswerable questions and distractors")
    options.add_precision(parser, "auto")
    options.add_device(parser)
    options.add_backend(parser)
    for group in (selecting, export_options):
        group.add_arguments(parser)


def run(args: argparse.Namespace) -> int:
    args.inputs = [args.pairs, *(args.corpus or ())]
    options.check_suffix(args)
    streams.check_output(args.output, args)
    export_options.check(args)
    from hf_scope.formats.pairs import read_pairs

    faults: list[Exception] = []
    pool = selecting.make_pool(args)
    pool.add(read_pairs(args.pairs, faults.append))
    for fault in faults:
        streams.tell(f"hf-scope: {streams.describe(fault)}")
    with TemporaryDirectory() as scratch:
        corpus, unread = _corpus(args, Path(scratch))
        delivering.deliver(pool, corpus, args)
    return int(bool(faults or unread))


def _corpus(args: argparse.Namespace, scratch: Path) -> tuple[Iterable["Chunk"] | None, int]:
    """With the number of inputs that could not be read."""
    from hf_scope.formats.corpus import CORPUS, SavedCorpus, saving_corpus

    if args.corpus:
        inputs = Inputs(argparse.Namespace(**vars(args) | {"inputs": args.corpus}))
        for _ in saving_corpus(inputs, scratch / CORPUS):
            pass
        return SavedCorpus(scratch / CORPUS), inputs.failures
    pairs = Path(args.pairs)
    folder = (
        pairs.parent if pairs.resolve().parent.suffix == runs.SUFFIX else runs.run_folder(pairs)
    )
    return SavedCorpus(folder / CORPUS) if (folder / CORPUS).exists() else None, 0
