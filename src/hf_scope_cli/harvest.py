"""Make verified question-answer pairs."""

import argparse
from contextlib import ExitStack
from pathlib import Path

from hf_scope_cli import options, streams, terminal
from hf_scope_cli.inputs import Inputs, add_inputs

_SETTINGS = (
    "model",
    "threshold",
    "pairs_per_passage",
    "min_confidence",
    "min_score",
    "temperature",
    "seed",
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_inputs(parser)
    options.add_output(parser, formats=True)
    parser.add_argument("--dropped", type=Path, metavar="FILE", help="write the dropped pairs here")
    parser.add_argument("--pairs-per-passage", type=int, metavar="N", help="keep the best N")
    parser.add_argument("--min-confidence", type=float, help="the generator's (default: 0.72)")
    parser.add_argument("--min-score", type=float, help="the least score_q (default: 0.5)")
    parser.add_argument("--temperature", type=float, help="above 0, questions are sampled")
    parser.add_argument("--seed", type=int, help="for sampled questions (default: 0)")
    options.add_extractor(parser)
    options.add_parts(parser, precision="auto")


def run(args: argparse.Namespace) -> int:
    for path in (args.output, args.dropped):
        streams.check_output(path, args)
    if args.dropped and args.dropped == args.output:
        raise ValueError("--dropped and --output must be different files")
    inputs = Inputs(args)
    from hf_scope import Harvester

    settings = options.given(args, (*_SETTINGS, *options.PARTS))
    harvester = Harvester(keep_dropped=bool(args.dropped), **settings)
    with ExitStack() as files:
        output = files.enter_context(streams.open_output(args.output))
        dropped = args.dropped and files.enter_context(streams.open_output(args.dropped))
        for pair in harvester(inputs):
            if "dropped" in pair.flags:
                dropped.write(streams.json_line(pair.to_dict()))
            elif streams.wants_text(args, output):
                terminal.show_pair(pair, output)
            else:
                output.write(streams.json_line(pair.to_dict()))

    counts, count = harvester.counts, streams.count
    reasons = ", ".join(f"{n} {reason}" for reason, n in harvester.dropped.most_common())
    return inputs.finish(
        f"{count(counts['kept'], 'pair')} kept of {count(counts['spans'], 'span')} in "
        f"{count(counts['passages'], 'passage')} of {count(counts['documents'], 'document')}; "
        f"dropped: {reasons or 'none'}"
    )
