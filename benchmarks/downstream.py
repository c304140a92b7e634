"""Does the data teach? Train readers on people's pairs and on harvested ones (Table 4, reduced)."""

import random
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import Any

from benchmarks.common import arguments, record, squad
from benchmarks.harvest import JUDGE
from benchmarks.made_pairs import EntityAsker, Rows, harvest
from benchmarks.news import news_passages
from benchmarks.train_extractor import BACKBONES
from hf_scope import Document
from hf_scope.audit.sampling import drawn
from hf_scope.audit.scoring import Score, mean_scores
from hf_scope.audit.studies.data import study_rows
from hf_scope.audit.studies.readers import StudyReader
from hf_scope.audit.studies.settings import ReaderRecipe
from hf_scope.audit.studies.workshop import Workshop
from hf_scope.questions.checks import answer_words
from hf_scope.questions.overlap import copied_share

NEW_READER = ReaderRecipe(
    backbone=BACKBONES["small"], learning_rate=2e-4, epochs=1, batch_size=8, warmup=0.1, light=True
)
TRAINED_READER = replace(NEW_READER, backbone=JUDGE, learning_rate=2e-5)


def wikipedia(data: Path) -> tuple[list[Document], Rows]:
    """The test split's paragraphs, which neither extractor nor generator saw, and people's pairs
    in the same order."""
    rows = squad(data, "test").shuffle(seed=0)
    place = {context: number for number, context in enumerate(rows["context"])}
    people = [
        row for row in study_rows(data / "squad/train-v1.1.json.gz") if row["context"] in place
    ]
    documents = [
        Document(id=str(number), text=row["context"], title=row["title"].replace("_", " "))
        for number, row in enumerate(rows)
    ]
    return documents, sorted(people, key=lambda row: place[row["context"]])


def news(data: Path, tests: Rows) -> list[Document]:
    """Passages of CNN/DailyMail, but none that shares a run of twelve words with a test article."""
    seen = {run for context in {row["context"] for row in tests} for run in _runs(context)}
    passages = [text for text in news_passages(data, "validation") if seen.isdisjoint(_runs(text))]
    random.Random(0).shuffle(passages)
    return [Document(id=str(number), text=text) for number, text in enumerate(passages)]


def _runs(text: str) -> Iterable[str]:
    words = answer_words(text)
    return (" ".join(words[at : at + 12]) for at in range(len(words) - 11))


def compare(sets: Mapping[str, Rows], tests: Mapping[str, Rows], workshop: Workshop) -> Any:
    return {
        name: describe(rows) | _means(workshop.scores(name, rows, 0, tests))
        for name, rows in sets.items()
    }


def describe(rows: Rows) -> dict[str, Any]:
    return {
        "pairs": len(rows),
        "passages": len({row["context"] for row in rows}),
        "copied_share": fmean(copied_share(row["question"], row["context"]) for row in rows),
        "answer_words": fmean(len(row["answers"]["text"][0].split()) for row in rows),
    }


def _means(scores: Mapping[str, list[Score]]) -> dict[str, Any]:
    return {test: mean_scores(own) for test, own in scores.items()}


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("part", choices=["wikipedia", "news"])
    parser.add_argument("--pairs", type=int, default=1600, help="from Wikipedia; half from news")
    args = parser.parse_args()
    work, count = args.work / "downstream", args.pairs
    newsqa = study_rows(args.data / "mrqa/NewsQA-dev.jsonl.gz")
    tests = {"newsqa": drawn(newsqa, 400, 0)}
    epochs = 1 if args.part == "wikipedia" else 3  # Half the pairs need more passes.
    new = Workshop(work, StudyReader(replace(NEW_READER, epochs=epochs), "auto"))

    if args.part == "wikipedia":
        tests["squad"] = drawn(study_rows(args.data / "squad/dev-v1.1.json.gz"), 1500, 0)
        documents, people = wikipedia(args.data)
        kept, unchecked = harvest(documents, count, work / "extractor")
        few = people[-count // 4 :]
        sets = {
            "people": people[:count],
            "harvested": kept,
            "entities": harvest(documents, count, work / "entities", EntityAsker)[0],
            "unverified": unchecked,
            "few people": few,
            "few people and harvested": few + kept[: count - len(few)],
        }
        record("downstream-wikipedia", compare(sets, tests, new))
        return
    kept, unchecked = harvest(news(args.data, newsqa), count // 2, work / "news")
    sets, reader = {"harvested": kept, "unverified": unchecked}, StudyReader(TRAINED_READER, "auto")
    before = reader.score(reader.load(Path(reader.location)), tests["newsqa"])
    result = {
        "new reader": compare(sets, tests, new),
        "before": mean_scores(before),
        "after": compare(sets, tests, Workshop(work, reader)),
    }
    record("downstream-news", result)


if __name__ == "__main__":
    main()
