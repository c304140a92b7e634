"""Exact-span scores of `hf-scope extract` with its default options, or of named entities."""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any

from datasets import Dataset

from benchmarks.common import arguments, record, squad
from hf_scope import load_dataset
from hf_scope.text.parsing import load_parser
from hf_scope.text.span_scores import score_rows
from hf_scope.training.splits import split_tuning

DATASETS = {
    "squad-tuning": lambda data: split_tuning(squad(data, "train"))[1],
    "squad-test": lambda data: squad(data, "test"),
    "drop-dev": lambda data: load_dataset("drop", data)["validation"],
    "newsqa-dev": lambda data: load_dataset(data / "mrqa" / "NewsQA-dev.jsonl.gz")["train"],
}


def entities(texts: Any) -> list[list[dict[str, int]]]:
    docs = load_parser().pipe(
        texts, disable=["tok2vec", "tagger", "parser", "attribute_ruler"], batch_size=16
    )
    return [[{"start": e.start_char, "end": e.end_char} for e in doc.ents] for doc in docs]


def extract(rows: Dataset, model: str, backend: str) -> list[Any]:
    lines = "".join(json.dumps({"text": text}) + "\n" for text in rows["context"])
    command = [
        sys.executable,
        "-m",
        "hf_scope_cli",
        "extract",
        "--model",
        model,
        "--backend",
        backend,
    ]
    done = subprocess.run(command, input=lines.encode(), stdout=subprocess.PIPE, check=True)
    return [json.loads(line)["spans"] for line in done.stdout.splitlines()]


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("model", help="entities, small, base or a folder")
    parser.add_argument("datasets", nargs="+", choices=DATASETS)
    parser.add_argument("--backend", choices=["int8", "torch"], default="int8")
    args = parser.parse_args()
    for name in args.datasets:
        rows = DATASETS[name](args.data)
        if args.model == "entities":
            spans = entities(rows["context"])
        else:
            spans = extract(rows, args.model, args.backend)
        suffix = "-torch" if args.backend == "torch" else ""
        record(f"extraction-{Path(args.model).name}-{name}{suffix}", score_rows(spans, rows))


if __name__ == "__main__":
    main()
