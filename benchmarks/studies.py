"""Run a study with its reduced preset, on SQuAD or on NewsQA dev split by article."""

import time

from benchmarks.common import RESULTS, arguments, record
from hf_scope.audit.studies.run import run_study
from hf_scope.audit.studies.settings import STUDIES
from hf_scope.report.plots import plot_study

DATA = {
    "squad": ("squad/train-v1.1.json.gz", "squad/dev-v1.1.json.gz"),
    "newsqa": ("mrqa/NewsQA-dev.jsonl.gz", None),
}


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("study", choices=STUDIES)
    parser.add_argument("dataset", choices=DATA)
    args = parser.parse_args()
    train, dev = DATA[args.dataset]
    result = run_study(
        args.study,
        args.data / train,
        args.work / "studies",
        dev=dev and args.data / dev,
        preset="reduced",
    )
    name = f"study-{args.study}-{args.dataset}"
    plot_study(result, RESULTS / f"{name}.png")
    for run in result["runs"]:
        run.pop("points", None)
    record(name, result | {"cpu_seconds": round(time.process_time())})


if __name__ == "__main__":
    main()
