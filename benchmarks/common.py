"""What the benchmark scripts share: arguments, the data, and how a result is recorded."""

import argparse
import json
import logging
import platform
import sys
from pathlib import Path
from typing import Any

import torch
from datasets import Dataset
from hf_scope.dataset_scripts.squad import Squad

from hf_scope import ScopeModel, ScopeProcessor, load_dataset
from hf_scope.extractor.inference import Extractor
from hf_scope.formats.qa_datasets import Paragraph, read_paragraphs
from hf_scope.pretrained.loading import load_extractor
from hf_scope.training.run import train_extractor
from hf_scope.training.settings import Recipe

RESULTS = Path(__file__).with_name("results")


def arguments(description: str | None) -> argparse.ArgumentParser:
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("hf_scope").setLevel(logging.INFO)
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--data", type=Path, required=True, help="see docs/benchmarks.md")
    parser.add_argument("--work", type=Path, required=True, help="for checkpoints and caches")
    return parser


def squad(data: Path, split: str) -> Dataset:
    return load_dataset("squad", data)[split]


def squad_paragraphs(data: Path, name: str) -> list[Paragraph]:
    """With their questions, from one of the official files."""
    if not (path := Squad.find(data, name)):
        raise FileNotFoundError(f"{data}: holds no {name}")
    return list(read_paragraphs(path))


def trained(
    name: str,
    start: tuple[ScopeModel, ScopeProcessor],
    train: Dataset,
    tuning: Dataset,
    recipe: Recipe,
    work: Path,
) -> Extractor:
    """The extractor in `work / name`, after training it, or finishing its run, if need be."""
    if not (work / name / "training.json").exists():
        cache = work / "parses.sqlite"
        train_extractor(*start, train, tuning, work / name, recipe, resume=True, parse_cache=cache)
    return load_extractor(work / name)


def record(name: str, result: dict[str, Any]) -> None:
    """Print a result and keep it in results/, with the command and the hardware."""
    words = sys.argv[1:]
    for flag in ("--data", "--work"):
        words = [word.replace(words[words.index(flag) + 1], flag[2:].upper()) for word in words]
    report = {
        "command": " ".join(["python -m", f"benchmarks.{Path(sys.argv[0]).stem}", *words]),
        "hardware": f"{platform.machine()} {torch.backends.cpu.get_cpu_capability()}, "
        f"{torch.get_num_threads()} thread(s)",
        **result,
    }
    text = json.dumps(
        json.loads(json.dumps(report), parse_float=_rounded), indent=2, ensure_ascii=False
    )
    RESULTS.mkdir(exist_ok=True)
    (RESULTS / f"{name}.json").write_text(text + "\n", encoding="utf-8")
    print(text)


def _rounded(number: str) -> float:
    return round(float(number), 4)
