"""The shipped question classifier on TREC's test questions."""

from collections import Counter
from statistics import fmean

from benchmarks.common import arguments, record
from benchmarks.trec import ABBREVIATIONS, question_type, read_trec
from hf_scope.questions.types import QUESTION_TYPES, QuestionClassifier


def main() -> None:
    args = arguments(__doc__).parse_args()
    texts, labels = zip(*read_trec(args.data, "test"), strict=True)
    judged = list(zip(labels, QuestionClassifier().classify(texts), strict=True))
    five = [(question_type(own), found) for own, found in judged if own not in ABBREVIATIONS]
    result = {
        "questions": len(five),
        "accuracy": 100 * fmean(own == found for own, found in five),
        "confusion": {t: Counter(found for own, found in five if own == t) for t in QUESTION_TYPES},
        "abbreviations": {a: Counter(f for own, f in judged if own == a) for a in ABBREVIATIONS},
    }
    record("question-types", result)


if __name__ == "__main__":
    main()
