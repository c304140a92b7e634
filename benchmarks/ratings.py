"""The paper's two human studies, small: Table 7 and Figure 3. Run `benchmarks.comparison` first.

`sheet` prints paragraphs and their spans in a random order, with neither source nor score.
`score` reads the ratings from `results/span-ratings.json`: for each paragraph's number, `rated`
maps "start-end" to 1 (cannot be asked), 2 (pointless, or badly cut) or 3 (worth asking), and
`missing` lists the "start-end" of other spans worth asking about.
"""

import json
import random
from pathlib import Path
from statistics import fmean
from typing import Any

from scipy.stats import pearsonr

from benchmarks.common import RESULTS, arguments, record, squad
from benchmarks.comparison import saved_spans
from benchmarks.new_spans import SCORES, Place, places, worthiness
from hf_scope.text.parsing import load_parser

PARAGRAPHS, RANDOM_SPANS, WORTH_ASKING = 16, 2, 3


def sources(test: Any, work: Path) -> dict[str, set[Place]]:
    """Random spans are there so that the lowest rating occurs too."""
    chance, texts = random.Random(0), list(test["context"])
    rows = chance.sample(range(len(texts)), PARAGRAPHS)
    found = {
        "gold": places(test["spans"]),
        "with PU": places(saved_spans(work, "scope")["default"]),
        "without PU": places(saved_spans(work, "no-pu")["default"]),
        "with PU, tuned": places(saved_spans(work, "scope")["tuned"]),
        "without PU, tuned": places(saved_spans(work, "no-pu")["tuned"]),
        "random": set(),
    }
    for row in rows:
        words = load_parser().make_doc(texts[row])
        for first in chance.sample(range(len(words) - 3), RANDOM_SPANS):
            span = words[first : first + chance.randint(1, 3)]
            found["random"].add((row, span.start_char, span.end_char))
    return {name: {place for place in own if place[0] in rows} for name, own in found.items()}


def print_sheet(spans: set[Place], texts: list[str]) -> None:
    for row in sorted({place[0] for place in spans}):
        own = sorted(place[1:] for place in spans if place[0] == row)
        random.Random(row).shuffle(own)
        print(f"\n# {row}\n{texts[row]}")
        print("\n".join(f"  {start}-{end} {texts[row][start:end]}" for start, end in own))


def quality(found: set[Place], ratings: dict[Place, int]) -> dict[str, Any]:
    """Eq. 2, where overlapping spans that are worth asking about count as one missing answer."""
    good = {place for place in found if ratings[place] == WORTH_ASKING}
    covered, missing = list(good), 0
    for row, start, end in sorted(p for p, rating in ratings.items() if rating == WORTH_ASKING):
        if not any(row == other and start < last and first < end for other, first, last in covered):
            covered.append((row, start, end))
            missing += 1
    return {
        "spans": len(found),
        "accuracy": len(good) / len(found) if found else None,
        "missing_rate": missing / (len(good) + missing),
    }


def _place(row: str, offsets: str) -> Place:
    start, end = map(int, offsets.split("-"))
    return int(row), start, end


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("step", choices=["sheet", "score"])
    args = parser.parse_args()

    test = squad(args.data, "test")
    found, texts = sources(test, args.work), list(test["context"])
    shown = sorted(set.union(*found.values()))
    if args.step == "sheet":
        print_sheet(set(shown), texts)
        return
    sheet = json.loads((RESULTS / "span-ratings.json").read_bytes())["paragraphs"]
    ratings = {_place(row, at): WORTH_ASKING for row, own in sheet.items() for at in own["missing"]}
    ratings |= {_place(row, at): r for row, own in sheet.items() for at, r in own["rated"].items()}
    if unrated := set(shown) - set(ratings):
        raise ValueError(f"{len(unrated)} spans have no rating: print the sheet, and rate them")
    scores, given = worthiness(shown, texts, args.work), [ratings[place] for place in shown]
    by_rating = {
        rating: [
            own["question_worthy"] for own, r in zip(scores, given, strict=True) if r == rating
        ]
        for rating in (1, 2, 3)
    }
    result = {
        "labels": "model-labelled",
        "paragraphs": PARAGRAPHS,
        "sources": {name: quality(own, ratings) for name, own in found.items()},
        "pearson": {name: pearsonr([own[name] for own in scores], given)[0] for name in SCORES},
        "by rating": {r: {"spans": len(own), "mean": fmean(own)} for r, own in by_rating.items()},
    }
    record("ratings", result)


if __name__ == "__main__":
    main()
