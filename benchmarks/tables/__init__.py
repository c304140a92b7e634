"""The docs' tables, made from `results/`. Each stands below a comment that names its function."""

import re

from benchmarks.tables import audits, evidence, models, speed

_TABLE = re.compile(r"<!-- table: (\w+)\.(\w+) -->\n(?:\|.*\n)*")
_MODULES = {"audits": audits, "evidence": evidence, "models": models, "speed": speed}


def refreshed(page: str) -> str:
    def table(match: re.Match[str]) -> str:
        header, *rows = getattr(_MODULES[match[1]], match[2])()
        lines = (" | ".join(map(str, row)) for row in (header, ["---"] * len(header), *rows))
        return f"<!-- table: {match[1]}.{match[2]} -->\n" + "".join(f"| {x} |\n" for x in lines)

    return _TABLE.sub(table, page)
