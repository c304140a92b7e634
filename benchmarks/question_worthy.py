"""The question-worthy score of five kinds of span, at equal counts, on SQuAD dev."""

import json
import random
from statistics import stdev
from typing import Any

import evaluate
import numpy as np

from benchmarks.common import arguments, record, squad
from benchmarks.extraction import entities
from hf_scope.pretrained.loading import load_extractor
from hf_scope.text.parsing import load_parser

SPANS_A_PARAGRAPH = 2


def span_kinds(row: dict[str, Any], extractor: Any, chance: random.Random) -> dict[str, Any] | None:
    """None for a paragraph that has too few spans of some kind."""
    text = row["context"]
    doc = load_parser().make_doc(text)
    aligned = [span for s in row["spans"] if (span := doc.char_span(s["start"], s["end"]))]
    pools = {
        "gold": aligned,
        "entities": entities([text])[0],
        "extractor": next(extractor.extract([text], extractor.decoding())),
    }
    if min(map(len, pools.values())) < SPANS_A_PARAGRAPH:
        return None
    kinds = {kind: chance.sample(pool, SPANS_A_PARAGRAPH) for kind, pool in pools.items()}
    gold = kinds["gold"]
    starts = [chance.randrange(len(doc) - len(span) + 1) for span in gold]
    words = {
        "gold": gold,
        "gold, a boundary moved": [chance.choice(_neighbours(span)) for span in gold],
        "random": [
            doc[start : start + len(span)] for start, span in zip(starts, gold, strict=True)
        ],
    }
    return kinds | {
        kind: [{"start": span.start_char, "end": span.end_char} for span in spans]
        for kind, spans in words.items()
    }


def _neighbours(span: Any) -> list[Any]:
    moves = ((span.start + a, span.end + b) for a, b in ((-1, 0), (1, 0), (0, -1), (0, 1)))
    return [span.doc[start:end] for start, end in moves if 0 <= start < end <= len(span.doc)]


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--paragraphs", type=int, default=50)
    parser.add_argument("--precision", default="auto")
    args = parser.parse_args()

    extractor, chance = load_extractor(), random.Random(0)
    metric = evaluate.load("question_worthy")
    args.work.mkdir(parents=True, exist_ok=True)
    log = args.work / "question-worthy.jsonl"
    done = [json.loads(line) for line in log.read_text().splitlines()] if log.exists() else []
    usable = (
        (row["context"], kinds)
        for row in squad(args.data, "validation").shuffle(seed=0)
        if (kinds := span_kinds(row, extractor, chance))
    )
    for number, (text, kinds) in zip(range(args.paragraphs), usable, strict=False):
        if number < len(done):
            continue
        spans = [span for own in kinds.values() for span in own]
        result = metric.compute(
            contexts=[text], predictions=[spans], return_spans=True, precision=args.precision
        )
        scored = iter(result["spans"][0])
        done.append({kind: [next(scored) for _ in own] for kind, own in kinds.items()})
        with log.open("a") as file:
            file.write(json.dumps(done[-1]) + "\n")

    done = done[: args.paragraphs]
    means = {
        kind: {
            name: np.array([np.mean([span[name] for span in row[kind]]) for row in done])
            for name in ("score_q", "score_w", "question_worthy")
        }
        for kind in done[0]
    }
    gap = means["gold"]["score_q"] - means["random"]["score_q"]
    report = {kind: {name: v.mean() for name, v in own.items()} for kind, own in means.items()}
    report["gold less random"] = {
        "score_q": gap.mean(),
        "95% margin": 1.96 * stdev(gap) / len(gap) ** 0.5,
    }
    record(
        "question-worthy",
        {"paragraphs": len(done), "spans of each kind": SPANS_A_PARAGRAPH * len(done), **report},
    )


if __name__ == "__main__":
    main()
