"""The entry point: pick a command, and turn its errors into one line each."""

import argparse
import logging
import os
import sys
from collections.abc import Sequence
from importlib.metadata import version

from hf_scope_cli import (
    audit,
    demo,
    evaluate,
    export,
    export_dataset,
    extract,
    harvest,
    score,
    study,
    train,
    transform,
)
from hf_scope_cli.streams import describe

COMMANDS = {
    "extract": extract,
    "harvest": harvest,
    "export": export,
    "demo": demo,
    "score": score,
    "train": train,
    "evaluate": evaluate,
    "export-dataset": export_dataset,
    "audit": audit,
    "transform": transform,
    "study": study,
}
COULD_NOT_START = 2


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="hf-scope",
        description="Turn text into question-answer data.",
        epilog="Exit status: 0 all done; 1 done, but some inputs could not be read; 2 failed.",
    )
    parser.add_argument("--version", action="version", version=f"hf-scope {version('hf-scope')}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, module in COMMANDS.items():
        command = commands.add_parser(name, help=module.__doc__, description=module.__doc__)
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    args = build_parser().parse_args(argv)
    _set_up_logging()
    try:
        return int(args.run(args))
    except BrokenPipeError:  # As in `hf-scope extract ... | head`.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except KeyboardInterrupt:
        return 130
    except (OSError, ValueError, ImportError) as error:
        if os.environ.get("HF_SCOPE_DEBUG"):
            raise
        print(f"hf-scope: {describe(error)}", file=sys.stderr)
        return COULD_NOT_START


def _set_up_logging() -> None:
    """Our own messages, and none of the libraries' load reports and bars."""
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    os.environ.setdefault("HF_DATASETS_DISABLE_PROGRESS_BARS", "1")
    if not sys.stderr.isatty():
        os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    logger = logging.getLogger("hf_scope")
    logger.handlers = [logging.StreamHandler()]
    logger.setLevel(logging.INFO)
