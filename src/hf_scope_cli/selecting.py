"""The options that choose among all pairs, for `harvest` and `export`."""

import argparse
from collections import Counter
from typing import TYPE_CHECKING

from hf_scope_cli import options
from hf_scope_cli.export_options import QUIZZES
from hf_scope_cli.streams import causes

if TYPE_CHECKING:
    from hf_scope.harvest.selection import Pool

_SETTINGS = ("total", "difficulty", "types", "standalone")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("selection over all pairs").add_argument
    add("--total", type=int, metavar="N", help="N pairs in all, spread over documents and types")
    add("--difficulty", choices=["hard", "easy"], help="the half that copies least, or most")
    add("--types", type=_names, metavar="LIST", help="some of HUM,LOC,ENTY,DESC,NUM")
    add("--standalone", action="store_true", default=None, help="none that needs its passage")
    add("--seed", type=int, help="for every random choice (default: 0)")


def is_asked_for(args: argparse.Namespace) -> bool:
    return bool(options.given(args, _SETTINGS))


def make_pool(args: argparse.Namespace) -> "Pool":
    """A format that would leave out questions which need their passage gets none to count."""
    from hf_scope.harvest.selection import Pool, Selection

    bare_quiz = args.format in QUIZZES and args.quiz in (None, "choice")
    standalone = args.format == "beir" or (bare_quiz and not args.with_passage)
    given = options.given(args, (*_SETTINGS, "seed"))
    given.setdefault("standalone", standalone)
    return Pool(Selection(**given))


def summary(selected: int, left_out: Counter[str], args: argparse.Namespace) -> str:
    short = args.total and selected < args.total
    wanted = f" of the {args.total:,} wanted, as the input gave no more" if short else ""
    return f"{selected:,} selected{wanted}; not selected: {causes(left_out)}"


def _names(text: str) -> list[str]:
    return text.upper().replace(",", " ").split()
