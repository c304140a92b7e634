"""Run Python in a fresh process."""

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]


def python(*words, env=None, status=0, **options):
    done = subprocess.run(
        [sys.executable, *map(str, words)],
        env=os.environ | {name: str(value) for name, value in (env or {}).items()},
        capture_output=True,
        encoding="utf-8",
        **options,
    )
    assert done.returncode == status, done.stderr
    return done
