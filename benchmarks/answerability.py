"""How the reader's score (Eq. 11) follows people's ratings of generated questions."""

import csv
import io
import json
import random
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.stats import pearsonr, spearmanr

from benchmarks.common import arguments, record
from hf_scope.backends.devices import resolve_device, resolve_dtype
from hf_scope.formats.files import read_text
from hf_scope.questions.parts import DEFAULT_READER
from hf_scope.questions.reader import ExtractiveReader
from hf_scope.questions.scores import questionability


class Rated(NamedTuple):
    context: str
    question: str
    answer: str
    start: int
    ratings: dict[str, float]


def qgeval(data: Path) -> Iterator[Rated]:
    """No offsets are given, so an answer is taken where it first stands."""
    for item in json.loads(read_text(data / "qgeval" / "instances.json.gz")):
        text, answer = item["passage"], item["answer"]
        for row in item["questions"]:
            ratings = {name: row[name] for name in ("answerability", "answer_consistency")}
            yield Rated(text, row["prediction"], answer, text.find(answer), ratings)


def lmqg(data: Path) -> Iterator[Rated]:
    """People rated as "correctness" whether the given answer answers the question."""
    for row in csv.DictReader(
        io.StringIO(read_text(data / "lmqg_ratings" / "final_result.csv.gz"))
    ):
        text, answer = row["paragraph_raw"], row["answer_raw"]
        start = text.find(answer, max(text.find(row["sentence_raw"]), 0))
        yield Rated(
            text, row["prediction"], answer, start, {"correctness": float(row["correctness"])}
        )


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--questions", type=int, default=300, help="of each data set")
    args = parser.parse_args()

    device = resolve_device()
    reader = ExtractiveReader(DEFAULT_READER, device, resolve_dtype("auto", device))
    result = {}
    for source in (qgeval, lmqg):
        usable = [row for row in source(args.data) if row.start >= 0]
        rows = random.Random(0).sample(usable, min(args.questions, len(usable)))
        readings = reader.read([row.question for row in rows], [row.context for row in rows])
        scores = np.array(
            [
                questionability(reading, row.start, row.start + len(row.answer))
                for row, reading in zip(rows, readings, strict=True)
            ]
        )
        for scale in rows[0].ratings:
            rating = np.array([row.ratings[scale] for row in rows])
            result[f"{source.__name__} {scale}"] = {
                "questions": len(rows),
                "pearson": float(pearsonr(scores, rating).statistic),
                "spearman": float(spearmanr(scores, rating).statistic),
                "score_q where rated above 2.5": float(scores[rating > 2.5].mean()),
                "score_q where rated 2 or less": float(scores[rating <= 2].mean()),
            }
    record("answerability", result)


if __name__ == "__main__":
    main()
