"""Run `hf-scope audit` on a public data set, and keep its figures but none of its text."""

import json
import resource
import subprocess
import sys
from collections import Counter
from typing import Any

from benchmarks.common import arguments, record

FILES = {
    "squad-dev": "squad/dev-v1.1.json.gz",
    "squad2-dev": "squad/dev-v2.0.json.gz",
    "newsqa-dev": "mrqa/NewsQA-dev.jsonl.gz",
    "bioasq-dev": "mrqa/BioASQ-dev.jsonl.gz",
}


def figures(audit: dict[str, Any]) -> dict[str, Any]:
    errors = audit["offset_errors"]
    counted: dict[str, Any] = {
        "offset_errors": Counter(error["cause"] for error in errors),
        "repairable": sum(bool(error["repair"]) for error in errors),
        "faults": {kind: len(found) for kind, found in audit["faults"].items()},
    }
    for part, listed in (("missing", "spans"), ("reader", "refused")):
        if audit[part]:
            counted[part] = audit[part] | {listed: len(audit[part][listed])}
    left_out = ("name", "against", "by_question", "compared")
    return {key: value for key, value in (audit | counted).items() if key not in left_out}


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("dataset", choices=FILES)
    parser.add_argument("--probe", type=int, metavar="N", help="--reader --missing --sample N")
    args = parser.parse_args()
    name = f"audit-{args.dataset}{'-probe' if args.probe else ''}"
    report = args.work / f"{name}.json"
    command = [sys.executable, "-m", "hf_scope_cli", "audit", args.data / FILES[args.dataset]]
    command += ["--json", report, "-o", report.with_suffix(".html"), "--overwrite"]
    if args.probe:
        command += ["--reader", "--missing", "--sample", str(args.probe)]
    subprocess.run(command, check=True)
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds = round(usage.ru_utime + usage.ru_stime)
    record(name, {"cpu_seconds": seconds} | figures(json.loads(report.read_bytes())))


if __name__ == "__main__":
    main()
