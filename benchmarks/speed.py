"""Speed and memory, each figure beside its yardstick. Run it on an idle machine."""

from benchmarks import speed_jobs, speed_layers, speed_scale, speed_stages
from benchmarks.common import arguments, record, squad

SECTIONS = {
    "extract": speed_jobs.extract,
    "harvest": speed_jobs.harvest,
    "pointer": speed_layers.pointer,
    "attention": speed_layers.attention,
    "stages": speed_stages.stages,
    "start": speed_scale.start,
    "length": speed_scale.length,
    "memory": speed_scale.memory,
    "total": speed_scale.total,
}


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--only", nargs="+", choices=SECTIONS, default=list(SECTIONS))
    args = parser.parse_args()

    paragraphs = list(squad(args.data, "test").shuffle(seed=0)["context"])
    (work := args.work / "speed").mkdir(parents=True, exist_ok=True)
    for name in args.only:
        record(f"speed-{name}", SECTIONS[name](paragraphs, work))


if __name__ == "__main__":
    main()
