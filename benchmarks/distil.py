"""Train `small`: on SQuAD's labels first, then on `base`'s scores for SQuAD and for news."""

import random
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import torch
from datasets import Dataset
from torch.nn import functional as F
from transformers import Trainer

from benchmarks import train_extractor
from benchmarks.common import arguments, squad
from benchmarks.news import news_passages
from hf_scope.backends.devices import resolve_dtype
from hf_scope.extractor.inference import Extractor
from hf_scope.extractor.losses import IGNORED
from hf_scope.pretrained.loading import load_extractor
from hf_scope.text.batching import batched
from hf_scope.training.resuming import claim_run
from hf_scope.training.run import fit
from hf_scope.training.settings import Recipe
from hf_scope.training.splits import split_tuning

RECIPE = Recipe(
    epochs=2, learning_rate=2e-4, encoder_dropout=False, plain_after=0, min_spans=4.5, seed=1
)
SQUAD_PARAGRAPHS, NEWS_PASSAGES = 9216, 1024  # What one core can afford to have the teacher read.
LABEL_WEIGHT = 0.15


class Distiller(Trainer):
    """Adds the cross-entropy against the teacher's probability of each candidate."""

    def __init__(self, *, data_collator: Any, **kwargs: Any) -> None:
        def collate(rows: list[dict[str, Any]]) -> dict[str, torch.Tensor]:
            batch: dict[str, torch.Tensor] = data_collator(rows)
            if "teacher" in rows[0]:
                batch["teacher"] = torch.zeros(batch["labels"].shape)
                for number, row in enumerate(rows):
                    batch["teacher"][number].view(-1)[: len(row["teacher"])] = torch.tensor(
                        row["teacher"]
                    )
                    if not row["labeled"]:
                        batch["labels"][number] = IGNORED
            return batch

        super().__init__(data_collator=collate, **kwargs)

    def compute_loss(
        self, model: Any, inputs: Any, return_outputs: bool = False, **kwargs: Any
    ) -> Any:
        if (teacher := inputs.pop("teacher", None)) is None:
            return super().compute_loss(model, inputs, return_outputs, **kwargs)
        output, scored = model(**inputs), inputs["span_features"] > 0
        soft = F.binary_cross_entropy_with_logits(output.logits[scored], teacher[scored])
        return soft / self.model.config.prior + LABEL_WEIGHT * output.loss


def teach(teacher: Extractor, texts: list[str], work: Path) -> list[Any]:
    """For each text the probabilities of its candidates, or None if it takes several windows."""
    teacher.model.encoder.to(resolve_dtype("auto", teacher.model.device))
    teacher.model.encoder.register_forward_hook(lambda _, __, output: (output[0].float(),))
    (work / "teacher").mkdir(parents=True, exist_ok=True)
    scores = []
    for number, part in enumerate(batched(texts, 512)):
        if not (path := work / "teacher" / f"{number}.npz").exists():
            encoded = teacher.processor.encode_texts(part, work / "parses.sqlite")
            windows = {str(row): own[0] for row, own in enumerate(encoded) if len(own) == 1}
            logits = teacher.logits(list(windows.values()))
            found: dict[str, Any] = {
                row: torch.tensor(own[: len(window["word_heads"])]).sigmoid().numpy().ravel()
                for (row, window), own in zip(windows.items(), logits, strict=True)
            }
            np.savez(partial := path.with_name("partial.npz"), **found)
            partial.rename(path)
        with np.load(path) as saved:
            scores += [saved.get(str(row)) for row in range(len(part))]
    return scores


def with_teacher(encoded: Dataset, scores: list[Any], labeled_rows: int) -> Dataset:
    """The windows that hold just the words which the teacher saw."""
    rows = list(encoded["row"])
    sizes = [len(labels) * len(labels[0]) for labels in encoded.data["labels"]]
    kept = [
        window
        for window, (row, size) in enumerate(zip(rows, sizes, strict=True))
        if scores[row] is not None and len(scores[row]) == size
    ]
    encoded = encoded.select(kept).flatten_indices()
    encoded = encoded.add_column("teacher", pa.array([scores[rows[w]] for w in kept]))
    return encoded.add_column("labeled", [rows[w] < labeled_rows for w in kept])


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--student", help="a model that has had the first stage")
    args = parser.parse_args()

    student = (
        load_extractor(args.student)
        if args.student
        else train_extractor.train("small", args.data, args.work)
    )
    train, tuning = split_tuning(squad(args.data, "train"))
    train = train.select(range(SQUAD_PARAGRAPHS))
    news = random.Random(0).sample(news_passages(args.data, "validation"), NEWS_PASSAGES)
    rows: list[Any] = [*train, *({"context": text, "spans": []} for text in news)]
    scores = teach(load_extractor("base"), [row["context"] for row in rows], args.work)
    encoded, encoded_tuning = (
        student.processor.encode_dataset(own, parse_cache=args.work / "parses.sqlite")
        for own in (rows, tuning)
    )
    encoded = with_teacher(encoded, scores, len(train))
    output = args.work / "distilled"
    work = claim_run(output, asdict(RECIPE), resume=True)
    model, processor = student.model.train(), student.processor
    print(len(encoded), "windows")
    print(fit(model, processor, encoded, encoded_tuning, output, work, RECIPE, Distiller))


if __name__ == "__main__":
    main()
