"""Train readers to see what they learn from a QA data set. Run it again to resume."""

import argparse
from pathlib import Path

from hf_scope_cli import options, streams
from hf_scope_cli.audit import DATASET_HELP

STUDIES = ("types", "overlap", "context", "corruption", "representations")
_SETTINGS = (
    *("dev", "preset", "classifier", "device", "backbone", "learning_rate", "epochs"),
    *("batch_size", "sizes", "train_size", "dev_size", "context_words", "seeds", "checkpoints"),
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("study", choices=STUDIES)
    add("dataset", help=f"to train on: {DATASET_HELP}")
    add("--dev", metavar="DATASET", help="to test on (default: every fifth article, held out)")
    add("-o", "--output", type=Path, required=True, help="a folder, which studies may share")
    add("--overwrite", action="store_true", help="replace this study's JSON and figure")
    add("--preset", choices=["paper", "reduced"], help="reduced suits a CPU (default: paper)")
    change = parser.add_argument_group("changes to the preset").add_argument
    change("--backbone", help="the readers' encoder: a Hub id or folder")
    change("--learning-rate", type=float)
    change("--epochs", type=float)
    change("--batch-size", type=int)
    change("--sizes", type=int, nargs="+", metavar="N", help="the points of a learning curve")
    change(
        "--train-size", type=int, metavar="N", help="training questions, where there is no curve"
    )
    change("--dev-size", type=int, metavar="N", help="test on a sample")
    change("--context-words", type=int, metavar="N", help="cut contexts around their answer")
    change("--seeds", type=int, metavar="N", help="runs to average")
    change("--checkpoints", type=int, nargs="+", metavar="STEP", help="for representations")
    add("--classifier", help="a question classifier's folder or Hub id (default: the shipped one)")
    options.add_device(parser)


def run(args: argparse.Namespace) -> int:
    results, figure = (args.output / f"{args.study}.{kind}" for kind in ("json", "png"))
    streams.check_output(results, args)
    from hf_scope.audit.studies.run import run_study
    from hf_scope.audit.studies.workshop import write_json
    from hf_scope.report.audit_summary import study_summary
    from hf_scope.report.plots import plot_study, require_plots

    require_plots()
    result = run_study(args.study, args.dataset, args.output, **options.given(args, _SETTINGS))
    plot_study(result, figure)
    write_json(results, result)
    print(study_summary(result))
    streams.tell(f"wrote {results} and {figure}")
    return 0
