"""Train the salience model: a LoRA adapter and a classifier on MiniLM, on CNN/DailyMail."""

import random
import re
from itertools import pairwise
from typing import Any

import peft
from datasets import Dataset
from transformers import (
    AutoModelForTokenClassification,
    AutoTokenizer,
    DataCollatorForTokenClassification,
)

from benchmarks.adapters import train_adapter
from benchmarks.common import arguments
from benchmarks.news import Article, read_articles
from benchmarks.pack import MODELS
from hf_scope.questions.salience import sentence_windows

BACKBONE, _, RANK = MODELS["salience"]


def oracle(article: Article) -> set[int]:
    """As in BERTSum: up to three sentences, added greedily while ROUGE-1 plus ROUGE-2 rises."""

    def grams(text: str) -> tuple[set[Any], set[Any]]:
        words = re.findall(r"\w+", text.lower())
        return set(words), set(pairwise(words))

    wanted, sentences = grams(article.highlights), list(map(grams, article.sentences))

    def rouge(chosen: set[int]) -> float:
        ours = (set().union(*(sentences[index][n] for index in chosen)) for n in (0, 1))
        return sum(
            2 * len(a & b) / max(len(a) + len(b), 1) for a, b in zip(ours, wanted, strict=True)
        )

    best: set[int] = set()
    for _ in range(3):
        best = max([best, *(best | {index} for index in range(len(sentences)))], key=rouge)
    return best


def main() -> None:
    args = arguments(__doc__).parse_args()
    tokenizer = AutoTokenizer.from_pretrained(BACKBONE)
    model = AutoModelForTokenClassification.from_pretrained(
        BACKBONE,
        id2label={0: "other", 1: "salient"},
        hidden_dropout_prob=0.0,
        attention_probs_dropout_prob=0.0,
        attn_implementation="eager",
    )
    rows, chance = [], random.Random(0)
    for article in read_articles(args.data, "validation"):
        salient = oracle(article)
        first, *later = sentence_windows(article.sentences, tokenizer)
        for window in [first, *chance.sample(later, min(len(later), 1))]:  # To save time.
            labels = [
                int(i in salient) for i, place in window.places for _ in window.input_ids[place]
            ]
            rows.append(window.inputs(model.config) | {"labels": labels})
    lora = peft.LoraConfig(
        r=RANK,
        lora_alpha=16,
        target_modules=["position_embeddings", "query", "value", "dense"],
        task_type="TOKEN_CLS",
    )
    model = train_adapter(
        model,
        lora,
        Dataset.from_list(rows),
        DataCollatorForTokenClassification(tokenizer, pad_to_multiple_of=16),
        args.work / "salience-checkpoints",
        num_train_epochs=1,
        per_device_train_batch_size=8,
        learning_rate=1e-3,
    )
    model.save_pretrained(args.work / "salience")
    tokenizer.save_pretrained(args.work / "salience")


if __name__ == "__main__":
    main()
