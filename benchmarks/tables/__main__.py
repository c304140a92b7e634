"""Rewrite the tables in docs/."""

from benchmarks.common import RESULTS
from benchmarks.tables import refreshed

for page in (RESULTS.parents[1] / "docs").glob("*.md"):
    page.write_text(refreshed(page.read_text(encoding="utf-8")), encoding="utf-8")
