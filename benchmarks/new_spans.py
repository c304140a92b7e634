"""The paper's Table 3: the question-worthy score of the spans that each method finds and nobody
labelled. Run `benchmarks.comparison` first."""

import json
import random
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from statistics import fmean, stdev
from typing import Any

import evaluate

from benchmarks.common import arguments, record, squad
from benchmarks.comparison import BASELINES, saved_spans
from benchmarks.extraction import entities

Place = tuple[int, int, int]  # The paragraph's number, and the offsets.
SCORES = ("score_q", "score_w", "question_worthy")
SOURCES = ("gold", "ent", *BASELINES, "scope")


def places(spans: Iterable[Any]) -> set[Place]:
    return {(row, span["start"], span["end"]) for row, own in enumerate(spans) for span in own}


def worthiness(wanted: list[Place], texts: list[str], work: Path) -> list[dict[str, float]]:
    """The scores of spans of the test split. Each is computed once, and kept in `work`."""
    (log := work / "new-spans.jsonl").touch()
    done = {tuple(place): own for place, own in map(json.loads, log.read_bytes().splitlines())}
    for row, start, end in sorted(set(wanted) - set(done)):
        result = _metric().compute(
            contexts=[texts[row]], predictions=[[{"start": start, "end": end}]], precision="auto"
        )
        done[row, start, end] = own = {name: result[name] for name in SCORES}
        with log.open("a") as file:
            file.write(json.dumps([[row, start, end], own]) + "\n")
    return [done[place] for place in wanted]


@cache
def _metric() -> Any:
    return evaluate.load("question_worthy")


def sample(found: set[Place], count: int) -> list[Place]:
    """The first in one random order of all spans, so that methods which agree share their draws."""
    return sorted(found, key=lambda place: random.Random(str(place)).random())[:count]


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--spans", type=int, default=60, help="of each method")
    parser.add_argument("--only", nargs="+", choices=SOURCES, default=SOURCES)
    args = parser.parse_args()

    test = squad(args.data, "test")
    texts, gold = list(test["context"]), places(test["spans"])
    for name in args.only:
        if name == "gold":
            own = gold
        else:
            found = entities(texts) if name == "ent" else saved_spans(args.work, name)["tuned"]
            own = places(found) - gold
        scores = worthiness(sample(own, args.spans), texts, args.work)
        margin = 1.96 * stdev(span["question_worthy"] for span in scores) / len(scores) ** 0.5
        means = {score: fmean(span[score] for span in scores) for score in SCORES}
        sizes = {"margin": margin, "scored": len(scores), "a paragraph": len(own) / len(texts)}
        record(f"new-spans-{name}", means | sizes)


if __name__ == "__main__":
    main()
