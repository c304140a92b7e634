"""Draw random pairs from Wikipedia, news and a technical manual, for someone to read and judge."""

import random
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from benchmarks.common import arguments, squad
from hf_scope import Harvester, read_documents
from hf_scope.formats.files import read_text
from hf_scope.text.cleaning import one_line
from hf_scope.text.passages import split_passages
from hf_scope.text.sentences import sentence_at, split_sentences


def sources(data: Path, manual: Path) -> Iterator[tuple[str, int, list[str]]]:
    """Each source's name, its share of the hundred pairs, and its passages."""
    yield "wikipedia", 34, list(squad(data, "validation")["context"])
    articles = read_documents(data / "cnn_dailymail" / "test-subset.jsonl.gz", text_field="article")
    yield "news", 33, [p.text for article in articles for p in split_passages(article.text)]
    blocks = map(one_line, re.split(r"\n\s*\n", read_text(manual)))
    prose = [block for block in blocks if re.fullmatch(r"[A-Z].{300,}\.", block)]
    yield "manual", 33, prose


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--manual", type=Path, required=True, help="a manual as plain text")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()

    harvester = Harvester()
    for name, count, passages in sources(args.data, args.manual):
        random.Random(args.seed).shuffle(passages)
        for pair in islice(harvester(passages), count):
            sentences = split_sentences(pair.context)
            last = sentence_at(sentences, pair.answers["answer_start"][0])
            shown = one_line(pair.context[sentences[max(last - 1, 0)][0] : sentences[last][1]])
            print(f"{name} {pair.id} score_q {pair.scores['score_q']:.2f} {pair.flags}\n  {shown}")
            print(f"  Q: {pair.question}\n  A: {pair.answers['text'][0]}", flush=True)


if __name__ == "__main__":
    main()
