"""Draw 100 random pairs to read and judge: from Wikipedia, news and a manual, or from PDFs."""

import random
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from benchmarks.common import arguments, squad
from hf_scope import Harvester, read_documents
from hf_scope.formats.files import read_text
from hf_scope.harvest.pieces import pieces_of
from hf_scope.text.cleaning import one_line
from hf_scope.text.passages import split_passages
from hf_scope.text.sentences import sentence_at, split_sentences


def sources(data: Path, manual: Path) -> Iterator[tuple[str, int, list[Any]]]:
    """Each source's name, its share of the hundred pairs, and its passages."""
    yield "wikipedia", 34, list(squad(data, "validation")["context"])
    articles = read_documents(data / "cnn_dailymail" / "test-subset.jsonl.gz", text_field="article")
    yield "news", 33, [p.text for article in articles for p in split_passages(article.text)]
    blocks = map(one_line, re.split(r"\n\s*\n", read_text(manual)))
    prose = [block for block in blocks if re.fullmatch(r"[A-Z].{300,}\.", block)]
    yield "manual", 33, prose


def pdfs(folder: Path) -> Iterator[tuple[str, int, list[Any]]]:
    documents = list(read_documents(folder))
    for document in documents:
        passages = [piece.document for piece in pieces_of(document)]
        yield Path(document.id).stem, 100 // len(documents), passages


def main() -> None:
    parser = arguments(__doc__)
    texts = parser.add_mutually_exclusive_group(required=True)
    texts.add_argument("--manual", type=Path, help="a manual as plain text")
    texts.add_argument("--pdfs", type=Path, help="a folder of PDFs")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()

    harvester = Harvester()
    for name, count, passages in pdfs(args.pdfs) if args.pdfs else sources(args.data, args.manual):
        random.Random(args.seed).shuffle(passages)
        for pair in islice(harvester(passages), count):
            sentences = split_sentences(pair.context)
            last = sentence_at(sentences, pair.answers["answer_start"][0])
            shown = one_line(pair.context[sentences[max(last - 1, 0)][0] : sentences[last][1]])
            print(f"{name} {pair.id} score_q {pair.scores['score_q']:.2f} {pair.flags}\n  {shown}")
            print(f"  Q: {pair.question}\n  A: {pair.answers['text'][0]}", flush=True)


if __name__ == "__main__":
    main()
