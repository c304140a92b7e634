"""BLEU-4 and ROUGE-L of a generator's question for gold answers of SQuAD dev."""

import random
from pathlib import Path
from statistics import fmean

from rouge_score.rouge_scorer import RougeScorer
from sacrebleu import corpus_bleu

from benchmarks.common import arguments, record, squad_paragraphs
from hf_scope.backends.devices import resolve_device, resolve_dtype
from hf_scope.questions.generator import Seq2SeqGenerator
from hf_scope.questions.prompts import PromptEncoder, PromptFormat
from hf_scope.questions.protocols import Answer

# A model that was never shown our markers gets the same text with a plain instruction.
UNTUNED = PromptFormat(
    "{before} {answer} {after} Generate a question about the text above whose answer is: {answer}",
    whole_context=False,
    max_tokens=160,
)


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("models", nargs="+", help="generator, a folder, or an untuned Hub id")
    parser.add_argument("--questions", type=int, default=200)
    args = parser.parse_args()

    examples = [
        (
            Answer(
                p.context, q.answers[0]["start"], q.answers[0]["end"], p.title.replace("_", " ")
            ),
            q.text,
        )
        for p in squad_paragraphs(args.data, "dev-v1.1.json")
        for q in p.questions
    ]
    answers, gold = zip(*random.Random(0).sample(examples, args.questions), strict=True)
    device = resolve_device()
    for name in args.models:
        generator = Seq2SeqGenerator(name, device, resolve_dtype("auto", device))
        if not hasattr(generator.model.config, "question_prompt"):
            generator.prompts = PromptEncoder(generator.tokenizer, UNTUNED)
        asked = [questions[0] for questions in generator.generate(answers, 1)]
        overlaps = map(RougeScorer(["rougeL"]).score, gold, asked)
        result = {
            "questions": len(asked),
            "bleu4": corpus_bleu(asked, [list(gold)], lowercase=True).score,
            "rougeL": 100 * fmean(scores["rougeL"].fmeasure for scores in overlaps),
        }
        record(f"generator-{Path(name).name}", result)


if __name__ == "__main__":
    main()
