"""The options that choose among all pairs, for `harvest` and `export`."""

import argparse
from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING

from hf_scope_cli import options
from hf_scope_cli.export_options import QUIZZES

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

    given = options.given(args, (*_SETTINGS, "seed"))
    given.setdefault("standalone", args.format == "beir" or _is_bare_quiz(args))
    return Pool(Selection(**given, with_dropped=args.format == "html" and not is_asked_for(args)))


def remarks(selected: int, left_out: Counter[str], args: argparse.Namespace) -> Iterator[str]:
    """What may surprise someone who counts the output."""
    if args.total and selected < args.total:
        yield f"{selected:,} selected of the {args.total:,} wanted, as the input gave no more"
    if left_out["needs_context"] and _is_bare_quiz(args) and not args.standalone:
        yield "--with-passage would keep the questions that need their passage"


def _is_bare_quiz(args: argparse.Namespace) -> bool:
    return args.format in QUIZZES and args.quiz in (None, "choice") and not args.with_passage


def _names(text: str) -> list[str]:
    return text.upper().replace(",", " ").split()
