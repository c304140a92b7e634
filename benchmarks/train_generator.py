"""Train the question generator: a LoRA adapter on Flan-T5, on SQuAD's train split."""

import random
import re
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

import peft
from datasets import Dataset
from spacy.lang.en.stop_words import STOP_WORDS
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer, DataCollatorForSeq2Seq

from benchmarks.adapters import train_adapter
from benchmarks.common import arguments, squad, squad_paragraphs
from hf_scope.questions.checks import contains_answer, needs_context
from hf_scope.questions.prompts import PromptEncoder, PromptFormat, surroundings
from hf_scope.questions.protocols import Answer

RANK = 16
PROMPT = PromptFormat(
    "Topic: {title} Text: {before} <extra_id_0> {answer} <extra_id_1> {after} "
    "Ask a question whose answer is: {answer}",
    whole_context=False,
    max_tokens=160,
)


def is_good_example(question: str, answer: Answer) -> bool:
    """Well formed, and grounded in what the generator sees: other examples teach it to invent."""
    shown = " ".join((*surroundings(answer), answer.title or "")).lower()
    words = re.findall(r"\w+", question)[1:]
    content = [word for word in words if word.lower() not in STOP_WORDS]
    missing = [word for word in content if word.lower()[:5] not in shown]
    return (
        bool(re.fullmatch(r"[A-Z][^?]*\w\"?\?", question))
        and 5 <= len(words) <= 22
        and len(missing) <= 0.4 * len(content)
        and all(word.islower() for word in missing)
        and not contains_answer(question, answer.text)
        and not needs_context(question)
    )


def examples(data: Path, chance: random.Random) -> Iterator[tuple[Answer, str]]:
    titles = set(squad(data, "train")["title"])
    paragraphs = [p for p in squad_paragraphs(data, "train-v1.1.json") if p.title in titles]
    chance.shuffle(paragraphs)
    for paragraph in paragraphs:
        # Users' texts often have no title, so the model must do without one too.
        title = paragraph.title.replace("_", " ") if chance.random() < 0.5 else None
        for question in paragraph.questions:
            span, text = question.answers[0], " ".join(question.text.split())
            answer = Answer(paragraph.context, span["start"], span["end"], title)
            if is_good_example(text, answer):
                yield answer, text


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--backbone", default="google/flan-t5-base")
    parser.add_argument("--examples", type=int, default=9600)
    parser.add_argument("--name", default="generator", help="of the model folder under --work")
    args = parser.parse_args()

    tokenizer = AutoTokenizer.from_pretrained(args.backbone)
    encoder = PromptEncoder(tokenizer, PROMPT)
    rows = [
        {
            "input_ids": encoder.encode(answer),
            "labels": [*encoder.text_ids(question), tokenizer.eos_token_id],
        }
        for _, (answer, question) in zip(
            range(args.examples), examples(args.data, random.Random(0)), strict=False
        )
    ]
    # One pass over the data cannot overfit, and dropout is slow on a CPU.
    model = AutoModelForSeq2SeqLM.from_pretrained(
        args.backbone, dropout_rate=0.0, attn_implementation="eager"
    )
    model = train_adapter(
        model,
        peft.LoraConfig(
            r=RANK,
            lora_alpha=2 * RANK,
            target_modules=["q", "k", "v", "o", "wo"],
            task_type="SEQ_2_SEQ_LM",
        ),
        Dataset.from_list(rows),
        DataCollatorForSeq2Seq(tokenizer, pad_to_multiple_of=4),
        args.work / f"{args.name}-checkpoints",
        num_train_epochs=1,
        per_device_train_batch_size=16,
        learning_rate=5e-4,
    )
    model.config.question_prompt = asdict(PROMPT)
    model.save_pretrained(args.work / args.name)
    tokenizer.save_pretrained(args.work / args.name)


if __name__ == "__main__":
    main()
