"""Report what a QA data set holds: question types, difficulty, faults, and how a reader fares."""

import argparse
from pathlib import Path

from hf_scope_cli import options, streams

DATASET_HELP = "a file in SQuAD's, MRQA's or the Hub's flat layout, or harvested pairs"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("dataset", help=DATASET_HELP)
    add("-o", "--output", type=Path, metavar="HTML", help="write a report with plots")
    add("--json", metavar="FILE", help="write all results; '-' for standard output")
    add("--repair", type=Path, metavar="FILE", help="write a copy with the certain offset repairs")
    add("--overwrite", action="store_true", help="replace existing outputs")
    add("--against", metavar="DATASET", help="another split, to find leaks")
    add("--compare", metavar="DATASET", help="a second data set to show side by side")
    add("--reader", nargs="?", const=True, metavar="MODEL",
        help="score a reader, also on changed contexts (default: the harvester's)")  # fmt: skip
    add("--missing", nargs="?", const=True, metavar="MODEL",
        help="list question-worthy spans that are not labelled (default: small)")  # fmt: skip
    add("--sample", type=int, metavar="N", help="questions for --reader, contexts for --missing")
    add("--classifier", help="a question classifier's folder or Hub id (default: the shipped one)")
    add("--seed", type=int, help="for the sample and the corruptions (default: 0)")
    options.add_device(parser)


def run(args: argparse.Namespace) -> int:
    json_path = args.json and options.output_path(args.json)
    given = [name for name in (args.dataset, args.against, args.compare) if name]
    check_outputs([args.output, json_path, args.repair], given, args)
    from hf_scope.audit.repair import check_target, write_repaired
    from hf_scope.audit.run import audit_dataset
    from hf_scope.audit.sources import read_source
    from hf_scope.report.audit_page import audit_page
    from hf_scope.report.audit_summary import audit_summary

    sources = [read_source(name) for name in (args.dataset, args.compare) if name]
    if args.repair:
        check_target(sources[0], args.repair)
    settings = options.given(args, ("reader", "missing", "sample", "classifier", "seed", "device"))
    against = args.against and read_source(args.against)
    audits = [audit_dataset(source, against=against, **settings) for source in sources]
    if args.output:
        with streams.open_output(args.output) as page:
            page.write(audit_page(audits))
    if args.json:
        with streams.open_output(json_path) as file:
            file.write(streams.json_line(audits[0] | {"compared": next(iter(audits[1:]), None)}))
    if args.json == "-":
        streams.tell(audit_summary(audits))
    else:
        with streams.open_output(None) as terminal:
            print(audit_summary(audits), file=terminal)
    if args.repair:
        repaired = write_repaired(sources[0], args.repair)
        streams.tell(f"{args.repair}: {streams.count(repaired, 'answer')} repaired")
    return 0


def check_outputs(paths: list[Path | None], inputs: list[str], args: argparse.Namespace) -> None:
    """No output may be an input, a folder or another output."""
    taken = {Path(name).resolve() for name in inputs}
    for path in filter(None, paths):
        if path.resolve() in taken or path.is_dir():
            raise ValueError(
                f"{path}: is an input, a folder or another output; choose another name"
            )
        taken.add(path.resolve())
        streams.check_output(path, args)
