"""Change a QA data set's contexts or answers, keeping offsets right. Writes flat JSON Lines."""

import argparse

from hf_scope_cli import options, streams
from hf_scope_cli.audit import DATASET_HELP, check_outputs

TRANSFORMS = ("single_sentence", "shuffle_words", "random_tokens", "remove_inner_words")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("transform", choices=TRANSFORMS)
    parser.add_argument("dataset", help=DATASET_HELP)
    parser.add_argument("--seed", type=int, default=0, help="default: 0")
    options.add_output(parser)


def run(args: argparse.Namespace) -> int:
    check_outputs([args.output], [args.dataset], args)
    if args.output and args.output.suffix.lower() in (".gz", ".parquet"):
        raise ValueError(f"{args.output}: the output is plain JSON Lines; name it .jsonl")
    from hf_scope.audit.examples import to_plain
    from hf_scope.audit.offsets import sound_row
    from hf_scope.audit.sources import read_source
    from hf_scope.audit.transforms import qa_transform

    source, transform = read_source(args.dataset), qa_transform(args.transform, args.seed)
    left_out, written, changed, mended = list(source.malformed), 0, 0, 0
    with streams.open_output(args.output) as output:
        for example in source.examples:
            if row := sound_row(example):
                output.write(streams.json_line(to_plain(new := transform(row))))
                written, changed = written + 1, changed + (new != row)
                mended += not example.is_sound
            else:
                left_out.append(example.finding(cause="no answer is at its offset"))
    for finding in left_out:
        streams.tell(f"hf-scope: {source.name}, {finding['where']}: {finding['cause']}")
    streams.tell(
        f"{streams.count(written, 'question')} written, {changed:,} changed"
        + (f"; {mended:,} had a bad answer, repaired or dropped" if mended else "")
        + (f"; {streams.count(len(left_out), 'row')} left out" if left_out else "")
    )
    return int(bool(left_out))
