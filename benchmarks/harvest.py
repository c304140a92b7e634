"""Kept pairs a paragraph of SQuAD dev, and how a reader that took no part scores on them."""

import json
from statistics import fmean

from benchmarks.common import arguments, record, squad
from hf_scope import Harvester
from hf_scope.backends.devices import resolve_device, resolve_dtype
from hf_scope.questions.checks import answer_words, token_f1
from hf_scope.questions.overlap import copied_share
from hf_scope.questions.reader import ExtractiveReader

JUDGE = "distilbert/distilbert-base-cased-distilled-squad"


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--paragraphs", type=int, default=100)
    parser.add_argument(
        "--skip", type=int, default=100, help="the first 100 are for trying settings"
    )
    args = parser.parse_args()

    rows = squad(args.data, "validation").shuffle(seed=1)
    rows = rows.select(range(args.skip, args.skip + args.paragraphs))
    harvester = Harvester()
    pairs = list(harvester(rows["context"]))
    lines = (json.dumps(pair.to_dict()) + "\n" for pair in pairs)
    (args.work / f"harvest-{args.skip}.jsonl").write_text("".join(lines))

    device = resolve_device()
    judge = ExtractiveReader(JUDGE, device, resolve_dtype("auto", device))
    readings = judge.read([pair.question for pair in pairs], [pair.context for pair in pairs])
    answers = [
        (pair.context[slice(*reading["answer"] or (0, 0))], pair.answers["text"][0])
        for pair, reading in zip(pairs, readings, strict=True)
    ]
    copied = sorted(copied_share(pair.question, pair.context) for pair in pairs)
    result = {
        "paragraphs": len(rows),
        **harvester.counts,
        "kept a paragraph": len(pairs) / len(rows),
        "dropped": dict(harvester.dropped.most_common()),
        "flagged needs_context": fmean("needs_context" in pair.flags for pair in pairs),
        "copied share": {"all": fmean(copied), "hard half": fmean(copied[: len(copied) // 2])},
        "judge f1": 100 * fmean(token_f1(*both) for both in answers),
        "judge exact": 100 * fmean(answer_words(a) == answer_words(b) for a, b in answers),
    }
    record("harvest", result)


if __name__ == "__main__":
    main()
