"""The paper's Table 4 in full: BERT-large on SQuAD 2.0, with and without harvested pairs.

It needs a GPU, and `squad/train-v2.0.json` and `squad/dev-v2.0.json` under --data.
"""

from typing import Any

import torch
from hf_scope.dataset_scripts.squad import Squad

from benchmarks.common import arguments, record
from benchmarks.made_pairs import Rows, harvest
from hf_scope import Document
from hf_scope.audit.offsets import sound_row
from hf_scope.audit.scoring import mean_scores, score_answer
from hf_scope.audit.sources import read_source
from hf_scope.audit.studies.readers import StudyReader
from hf_scope.audit.studies.settings import ReaderRecipe
from hf_scope.backends.devices import resolve_device
from hf_scope.questions.reader import ExtractiveReader


def questions(data: Any, name: str) -> Rows:
    if not (path := Squad.find(data, name)):
        raise FileNotFoundError(f"{data}: holds no {name}")
    return [row for example in read_source(path).examples if (row := sound_row(example))]


def score(folder: Any, rows: Rows) -> dict[str, Any]:
    """With the harvester's reader, which can say "no answer"."""
    reader = ExtractiveReader(folder, resolve_device(), torch.float32)
    readings = (reader.read([row["question"]], [row["context"]])[0] for row in rows)
    return mean_scores(
        score_answer(row["context"][slice(*reading["answer"] or (0, 0))], row["answers"]["text"])
        for row, reading in zip(rows, readings, strict=True)
    )


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--backbone", default="google-bert/bert-large-uncased")
    args = parser.parse_args()

    train, dev = (questions(args.data, f"{split}-v2.0.json") for split in ("train", "dev"))
    texts, work = dict.fromkeys(row["context"] for row in train), args.work / "augmentation"
    made, _ = harvest((Document(id=str(n), text=text) for n, text in enumerate(texts)), None, work)
    reader, result = StudyReader(ReaderRecipe(backbone=args.backbone), "auto"), {}
    for name, rows in (("people", train), ("people and harvested", train + made)):
        if not (work / name / "tokenizer.json").exists():
            for part in (reader.train(rows, 0, work / f"{name}, checkpoints"), reader.tokenizer):
                part.save_pretrained(work / name)
        result[name] = {"pairs": len(rows)} | score(work / name, dev)
    record("augmentation", result)


if __name__ == "__main__":
    main()
