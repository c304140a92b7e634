"""Run a command of ours and measure it."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NamedTuple

from hf_scope_cli.main import main


class Cost(NamedTuple):
    seconds: float
    peak_mb: float


def seconds(work: Callable[[], Any]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def rows_file(path: Path, texts: Iterable[str]) -> Path:
    with path.open("w") as file:
        file.writelines(json.dumps({"text": text}) + "\n" for text in texts)
    return path


def in_this_process(*words: Any) -> float:
    """Seconds, without Python's start and the imports."""

    def run() -> None:
        if main([*map(str, words), "--overwrite"]):
            raise RuntimeError(f"failed: {words}")

    return seconds(run)


def in_a_new_process(*words: Any) -> Cost:
    """Through a small parent: a child's peak counts that of the process which forked it."""
    report = (
        "import resource, subprocess, sys;"
        "subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    command = [sys.executable, "-S", "-c", report, sys.executable, "-m", "hf_scope_cli"]
    began = time.perf_counter()
    peak = int(subprocess.check_output([*command, *map(str, words)]))
    unit = 1e6 if os.uname().sysname == "Darwin" else 1e6 / 1024
    return Cost(time.perf_counter() - began, peak / unit)
