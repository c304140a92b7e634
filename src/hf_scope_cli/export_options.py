"""The options of the export formats, for `harvest` and `export`, and their checks."""

import argparse
import math
import os
from pathlib import Path

_TRAINING = ("squad", "squad2", "parquet", "chat")
QUIZZES = ("anki", "gift", "csv")
FORMATS = (*_TRAINING, "beir", *QUIZZES, "html")

_APPLIES_TO = {
    "split": (*_TRAINING, "beir"),
    "split_by": (*_TRAINING, "beir"),
    "unanswerable": ("squad2", "parquet", "chat"),
    "push_to_hub": ("parquet",),
    "public": ("parquet",),
    "quiz": QUIZZES,
    "choices": QUIZZES,
    "with_passage": QUIZZES,
}
_DEFAULT_SHARES = "80,10,10"
DEFAULT_CHOICES = 4


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("training data and retrieval sets").add_argument
    add("--split", type=_shares, metavar="SHARES",
        help="of train, validation and test, as in 80,10,10; or of train and test")  # fmt: skip
    add("--split-by", metavar="FIELD",
        help="keep documents with one value of this field on one side")  # fmt: skip
    add("--unanswerable", type=float, metavar="SHARE",
        help="of all questions, up to 0.5 (default: a third for squad2, else none)")  # fmt: skip
    add("--push-to-hub", metavar="REPO", help="upload the Parquet folder as a private data set")
    add("--public", action="store_true", default=None, help="make a new data set public")
    add = parser.add_argument_group("quizzes").add_argument
    add("--quiz", choices=["choice", "cloze", "cloze-choice"],
        help="multiple choice (default), a gap to fill, or a gap with choices")  # fmt: skip
    add("--choices", type=int, metavar="N", help="with the right one, 2 to 8 (default: 4)")
    add("--with-passage", action="store_true", default=None,
        help="show the passage above each multiple-choice question")  # fmt: skip


def check(args: argparse.Namespace) -> None:
    """Refuse now what would fail after the harvest. Any other format takes none of our options."""
    for name, formats in _APPLIES_TO.items():
        if getattr(args, name) is not None and args.format not in formats:
            raise ValueError(f"--{name.replace('_', '-')} needs --format {' or '.join(formats)}")
    if args.format not in FORMATS:
        return
    _check_values(args)
    _check_output(args)
    if args.format == "anki":
        from hf_scope.backends.extras import import_extra

        import_extra("genanki", "quiz")
    if args.push_to_hub is not None:
        from hf_scope.formats.exports.hub import check_push

        check_push(args.push_to_hub)


def _shares(text: str) -> dict[str, float]:
    try:
        shares = [
            float(part.strip().removesuffix("%")) for part in text.replace("/", ",").split(",")
        ]
    except ValueError:
        shares = []
    names = {2: ("train", "test"), 3: ("train", "validation", "test")}.get(len(shares))
    if not names or min(shares) < 0 or not any(math.isclose(sum(shares), n) for n in (1, 100)):
        raise argparse.ArgumentTypeError(
            f"expected two or three shares that add up to 100 or 1, as in 80,10,10; got {text!r}"
        )
    return {name: share for name, share in zip(names, shares, strict=True) if share}


def wanted_splits(args: argparse.Namespace) -> dict[str, float]:
    if args.split or args.split_by:
        return args.split or _shares(_DEFAULT_SHARES)
    return {"test" if args.format == "beir" else "train": 1}


def split_file(args: argparse.Namespace, split: str) -> str:
    return f"{split}.jsonl" if args.format == "chat" else f"{split}.json"


def folder_files(args: argparse.Namespace) -> list[str]:
    """What the export writes into its folder: nothing, if it is a single file."""
    splits = wanted_splits(args)
    if args.format == "beir":
        from hf_scope.formats.exports import beir

        return [beir.CORPUS, beir.QUERIES, *map(beir.qrels_file, splits)]
    if args.format == "parquet":
        return ["README.md", *(f"data/{split}.parquet" for split in splits)]
    return [split_file(args, split) for split in splits if args.split or args.split_by]


def _check_values(args: argparse.Namespace) -> None:
    if args.unanswerable is not None and not 0 <= args.unanswerable <= 0.5:
        raise ValueError(f"--unanswerable must be from 0 to 0.5, got {args.unanswerable}")
    if args.choices is not None and not 2 <= args.choices <= 8:
        raise ValueError(f"--choices must be from 2 to 8, got {args.choices}")
    if args.choices and args.quiz == "cloze":
        raise ValueError("--quiz cloze has no choices: did you mean --quiz cloze-choice?")
    if args.with_passage and args.quiz not in (None, "choice"):
        raise ValueError("--with-passage would show what fills the gap: it needs --quiz choice")
    if args.public and not args.push_to_hub:
        raise ValueError("--public needs --push-to-hub")


def _check_output(args: argparse.Namespace) -> None:
    output: Path | None = args.output
    files = folder_files(args)
    if output is None:
        if files or args.format == "anki":
            kind = "FOLDER" if files else "FILE.apkg"
            raise ValueError(f"this export cannot go to standard output: add -o {kind}")
        return
    if files:
        from hf_scope.formats.exports.output import check_folder

        check_folder(output, files)
    elif output.is_dir():
        raise ValueError(f"{output}: is a folder, and this export is one file")
    elif output.exists() and not output.is_file():
        return
    if args.format == "anki" and output.suffix.lower() != ".apkg":
        raise ValueError(f"{output}: Anki opens a deck only if its name ends in .apkg")
    home = next(path for path in (output / "_" if files else output).parents if path.exists())
    if not home.is_dir() or not os.access(home, os.W_OK):
        raise ValueError(f"{output}: cannot be written, since {home} is not a writable folder")
