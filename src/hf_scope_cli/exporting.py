"""Write pairs in an export format, and count what it leaves out."""

import argparse
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

from tqdm import tqdm

from hf_scope_cli.export_options import (
    DEFAULT_CHOICES,
    QUIZZES,
    folder_files,
    split_file,
    wanted_splits,
)
from hf_scope_cli.options import given
from hf_scope_cli.streams import causes, count

if TYPE_CHECKING:
    from hf_scope import Pair, QuestionReader
    from hf_scope.formats.exports.quiz import Item
    from hf_scope.text.records import Chunk

_SQUAD_2_UNANSWERABLE = 1 / 3


def write(
    pairs: list["Pair"],
    corpus: Iterable["Chunk"] | None,
    args: argparse.Namespace,
    unselected: Counter[str] | None = None,
) -> str:
    """Write `args.output`, and say in one line what it holds and what was left out."""
    export = _Export(args, corpus, Counter(unselected))
    if args.format == "html":
        written = export.page(pairs)
    else:
        kept = [pair for pair in pairs if "dropped" not in pair.flags]
        export.left_out["dropped"] += len(pairs) - len(kept)
        jobs = dict.fromkeys(QUIZZES, export.quiz) | {"beir": export.retrieval_set}
        export.need(kept)
        written = jobs.get(args.format, export.training_data)(kept)
    where = args.output or "standard output"
    left_out = f"left out: {causes(export.left_out)}"
    return "; ".join([f"{written} written to {where}", *export.notes, left_out])


@dataclass
class _Export:
    args: argparse.Namespace
    corpus: Iterable["Chunk"] | None
    left_out: Counter[str] = field(default_factory=Counter)
    notes: list[str] = field(default_factory=list)

    @cached_property
    def reader(self) -> "QuestionReader":
        from hf_scope.questions.parts import load_reader

        return load_reader(**given(self.args, ("reader", "device", "precision", "backend")))

    def need(self, kept: list["Pair"] | list["Item"]) -> None:
        if not kept:
            why = f" (left out: {causes(self.left_out)})" if self.left_out.total() else ""
            raise ValueError(f"no pairs to export{why}, so nothing was written")

    def page(self, pairs: list["Pair"]) -> str:
        from hf_scope.formats.exports.output import write_text
        from hf_scope.report.pages import pairs_page

        write_text(self.args.output, pairs_page(pairs))
        return count(len(pairs), "pair")

    def training_data(self, pairs: list["Pair"]) -> str:
        from hf_scope.formats.exports.passages import without_repeats

        splits = self._split(pairs, without_repeats(pairs, self.left_out))
        default = _SQUAD_2_UNANSWERABLE if self.args.format == "squad2" else 0
        if share := (default if self.args.unanswerable is None else self.args.unanswerable):
            self._add_unanswerable(splits, share)
        self._write_splits(splits)
        if self.args.push_to_hub:
            from hf_scope.formats.exports.hub import push

            url = push(self.args.output, self.args.push_to_hub, bool(self.args.public))
            self.notes.append(f"pushed to {url}")
        return count(sum(map(len, splits.values())), "question") + _sizes(splits)

    def retrieval_set(self, pairs: list["Pair"]) -> str:
        from hf_scope.formats.exports import beir
        from hf_scope.formats.exports.output import whole_folder

        if self.corpus is None:
            raise ValueError(
                "a retrieval set holds every chunk of the input, and none were saved with these "
                "pairs: name what was harvested with --corpus INPUT"
            )
        queries = beir.choose_queries(pairs, self.left_out)
        with whole_folder(self.args.output) as draft:
            counts = beir.write_corpus(self.corpus, queries, draft)
            judged = {query.pair.id: query for query in queries if query.chunks}
            self.left_out["not_in_corpus"] = len(queries) - len(judged)
            self.need(kept := [query.pair for query in judged.values()])
            splits = self._split(pairs, kept)
            beir.write_queries({n: [judged[p.id] for p in own] for n, own in splits.items()}, draft)
        if counts["renamed"]:
            self.notes.append(f"{counts['renamed']:,} chunks that shared an id are now source:id")
        questions = count(len(kept), "question") + _sizes(splits)
        return f"{questions} and {count(counts['chunks'], 'chunk')}"

    def quiz(self, pairs: list["Pair"]) -> str:
        from hf_scope.formats.exports import anki, gift, quiz, spreadsheet
        from hf_scope.formats.exports.output import write_text

        args = self.args
        if args.quiz in (None, "choice"):
            items = quiz.question_items(pairs, bool(args.with_passage), self.left_out)
        else:
            items = quiz.cloze_items(pairs, self.left_out)
        if items and args.quiz != "cloze":
            items = list(self._with_choices(items, pairs))
        if args.format == "gift":
            self.left_out["not_typable"] = sum(not gift.fits_gift(item) for item in items)
            items = list(filter(gift.fits_gift, items))
        self.need(items)
        if args.format == "anki":
            anki.write_anki(items, args.output)
        else:
            text = gift.gift_text if args.format == "gift" else spreadsheet.csv_text
            write_text(args.output, text(items))
        return count(len(items), "question")

    def _with_choices(self, items: list["Item"], pairs: list["Pair"]) -> Iterator["Item"]:
        from hf_scope.questions.distractors import Distractors

        seed, wanted = self.args.seed or 0, (self.args.choices or DEFAULT_CHOICES) - 1
        distractors = Distractors(pairs, self.corpus, self.reader, seed)
        for item in tqdm(items, unit=" questions", leave=False, disable=None):
            if len(found := distractors.find(item.pair, wanted)) == wanted:
                yield item.with_choices(found, seed)
            else:
                self.left_out["too_few_distractors"] += 1

    def _split(self, pairs: list["Pair"], kept: list["Pair"]) -> dict[str, list["Pair"]]:
        from hf_scope.formats.exports.splits import field_value, group_documents, share_out

        shares, by = wanted_splits(self.args), self.args.split_by
        if len(shares) == 1:
            return dict.fromkeys(shares, kept)
        groups = group_documents(pairs, kept, self.corpus, by)
        splits = share_out(groups, shares, self.args.seed or 0)
        if by and (without := sum(field_value(pair, by) in (None, "") for pair in kept)):
            self.notes.append(f"{count(without, 'pair')} without '{by}' split by document")
        if empty := [name for name in shares if name not in splits]:
            only = count(len(groups), "separate group")
            self.notes.append(f"no {' or '.join(empty)} split: the documents form only {only}")
        return splits

    def _add_unanswerable(self, splits: dict[str, list["Pair"]], share: float) -> None:
        """Within each split, so that no question is on two sides."""
        from hf_scope.formats.exports.passages import in_reading_order
        from hf_scope.questions.unanswerable import unanswerable_pairs

        refused: Counter[str] = Counter()
        made = asked = 0
        for name, pairs in splits.items():
            wanted = round(len(pairs) * share / (1 - share))
            ordered = in_reading_order(pairs, self.corpus)
            found = unanswerable_pairs(ordered, wanted, self.reader, refused)
            added = list(tqdm(found, total=wanted, unit=" questions", leave=False, disable=None))
            splits[name] = pairs + added
            made, asked = made + len(added), asked + wanted
        short = f" of {asked:,} wanted, as the neighbouring passages gave no more"
        self.notes.append(
            f"{made:,} unanswerable{short if made < asked else ''} (refused: {causes(refused)})"
        )

    def _write_splits(self, splits: dict[str, list["Pair"]]) -> None:
        from hf_scope.formats.exports import chat, parquet, squad
        from hf_scope.formats.exports.output import whole_folder, write_text

        def text(pairs: list["Pair"]) -> Iterator[str]:
            if self.args.format == "chat":
                return chat.chat_text(pairs)
            return squad.squad_text(pairs, version_2=self.args.format == "squad2")

        if not folder_files(self.args):
            write_text(self.args.output, text(splits["train"]))
            return
        with whole_folder(self.args.output) as draft:
            if self.args.format == "parquet":
                parquet.write_parquet(splits, draft)
                return
            for name, pairs in splits.items():
                write_text(draft / split_file(self.args, name), text(pairs))


def _sizes(splits: dict[str, list["Pair"]]) -> str:
    sizes = ", ".join(f"{name} {len(pairs):,}" for name, pairs in splits.items())
    return f" ({sizes})" if len(splits) > 1 else ""
