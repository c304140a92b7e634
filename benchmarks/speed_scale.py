"""Start-up, and how time and memory grow with the input."""

from itertools import cycle, islice
from pathlib import Path
from typing import Any

from benchmarks.timing import in_a_new_process, in_this_process, rows_file

TOTAL = 100


def start(paragraphs: list[str], work: Path) -> dict[str, Any]:
    """Seconds from a warm cache to the end of the command, for one paragraph."""
    row = rows_file(work / "one.jsonl", paragraphs[:1])
    commands = {"help": ("--help",), "extract": ("extract", row), "harvest": ("harvest", row)}
    return {
        name: min(in_a_new_process(*words).seconds for _ in range(2))
        for name, words in commands.items()
    }


def length(paragraphs: list[str], work: Path) -> dict[str, Any]:
    """Seconds for one document of the same ten paragraphs, 1, 10 and 100 times, start-up apart."""
    document, output = work / "document.txt", work / "spans.jsonl"

    def extract(text: str) -> float:
        document.write_text(text, encoding="utf-8")
        return in_this_process("extract", document, "-o", output)

    start_up = min(extract("Word.") for _ in range(3))
    return {
        f"{n} times": extract("\n\n".join(paragraphs[:10] * n)) - start_up for n in (1, 10, 100)
    }


def memory(paragraphs: list[str], work: Path) -> dict[str, Any]:
    """Peak resident megabytes, with a warm cache."""
    (large := work / "large.txt").write_text("\n\n".join(paragraphs * 3)[:5_000_000], "utf-8")
    short = sorted(paragraphs, key=len)[:500]
    jobs = {"harvest, 12 paragraphs": ("harvest", rows_file(work / "12.jsonl", paragraphs[:12]))}
    for count in (2000, 20_000):
        rows = rows_file(work / f"{count}.jsonl", islice(cycle(short), count))
        jobs[f"extract, {count:,} short paragraphs"] = "extract", rows
    jobs["extract, one file of 5 MB"] = "extract", large
    output = "-o", work / "memory.jsonl", "--overwrite"
    return {name: in_a_new_process(*words, *output).peak_mb for name, words in jobs.items()}


def total(paragraphs: list[str], work: Path) -> dict[str, Any]:
    """`harvest --total`, with start-up. The fewer pairs, the more the corpus's size shows."""
    result: dict[str, Any] = {"pairs": TOTAL}
    for count in (5000, 100_000):
        rows = rows_file(work / "chunks.jsonl", islice(cycle(paragraphs), count))
        options = "--total", TOTAL, "-o", work / "total.jsonl", "--overwrite"
        result[f"{count:,} chunks"] = in_a_new_process("harvest", rows, *options)._asdict()
    return result
