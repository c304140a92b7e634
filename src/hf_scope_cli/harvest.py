"""Make verified question-answer pairs."""

import argparse
from dataclasses import fields
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from tqdm import tqdm

from hf_scope_cli import delivering, export_options, options, runs, selecting, streams
from hf_scope_cli.inputs import Inputs, add_inputs

if TYPE_CHECKING:
    from hf_scope.harvest.keeping import Keeper

ALL_PAIRS = "pairs.jsonl"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_inputs(parser)
    options.add_output(parser, delivering.FORMATS)
    parser.add_argument("--dropped", type=Path, metavar="FILE", help="write the dropped pairs here")
    parser.add_argument("--pairs-per-passage", type=int, metavar="N", help="keep the best N")
    for name, what in (
        ("--min-confidence", "the generator must be of its question (default: 0.72)"),
        ("--min-score", "the reader must be of the answer: the least score_q (default: 0.5)"),
    ):
        parser.add_argument(name, type=float, help=f"how sure {what}")
    parser.add_argument("--temperature", type=float, help="above 0, questions are sampled")
    options.add_extractor(parser)
    options.add_parts(parser, precision="auto")
    for group in (selecting, export_options, runs):
        group.add_arguments(parser)


def run(args: argparse.Namespace) -> int:
    if args.dropped and args.dropped == args.output:
        raise ValueError("--dropped and --output must be different files")
    options.check_suffix(args)
    job = runs.Run(args, args.dropped)
    export_options.check(args)
    inputs = Inputs(args)
    from hf_scope.formats.corpus import CORPUS, SavedCorpus, saving_corpus
    from hf_scope.harvest.asking import Asker, Asking
    from hf_scope.harvest.keeping import Keeper
    from hf_scope.harvest.pieces import Piece, in_order, spread_out

    asking = Asking(**options.given(args, (field.name for field in fields(Asking))))
    keeper = Keeper(args.pairs_per_passage)
    selects = selecting.is_asked_for(args) or args.format in export_options.FORMATS
    pool = selecting.make_pool(args)
    with job:
        ask_all = job.start(partial(Asker, asking), Piece.key)
        folder = job.folder or Path(job.enter_context(TemporaryDirectory()))
        documents = iter(inputs)
        if job.folder or args.format in export_options.FORMATS:
            documents = saving_corpus(documents, folder / CORPUS)
        pieces = spread_out(documents, asking.seed) if args.total else in_order(documents)
        output = job.open(folder / ALL_PAIRS if selects else args.output)
        dropped = args.dropped and job.open(args.dropped)
        with tqdm(total=args.total, unit=" pairs", leave=False, disable=None) as progress:
            for pairs in keeper(pieces, ask_all):
                kept = [pair for pair in pairs if "dropped" not in pair.flags]
                for pair in pairs:
                    if "dropped" in pair.flags:
                        if dropped:
                            dropped.write(streams.json_line(pair.to_dict()))
                    elif selects:
                        output.write(streams.json_line(pair.to_dict()))
                    else:
                        delivering.write_pair(pair, output, args)
                pool.add(kept if selects else ())
                progress.update(pool.progress() - progress.n if args.total else len(kept))
                if pool.has_enough():
                    break
        status = inputs.finish(f"{_summary(keeper)}; {job.summary()}")
        if selects:
            delivering.deliver(pool, SavedCorpus(folder / CORPUS), args)
    return status


def _summary(keeper: "Keeper") -> str:
    counts, count = keeper.counts, streams.count
    return (
        f"{count(counts['kept'], 'pair')} kept of {count(counts['spans'], 'span')} in "
        f"{count(counts['passages'], 'passage')}; dropped: {streams.causes(keeper.dropped)}"
    )
