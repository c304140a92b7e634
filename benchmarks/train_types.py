"""Train the question classifier: a LoRA adapter and a head on MiniLM, on TREC's questions."""

import random
import time
from statistics import fmean

import peft
from datasets import Dataset
from transformers import AutoModelForSequenceClassification, AutoTokenizer, DataCollatorWithPadding

from benchmarks.adapters import train_adapter
from benchmarks.common import arguments
from benchmarks.pack import MODELS
from benchmarks.trec import question_type, read_trec
from hf_scope.questions.types import QUESTION_TYPES, QuestionClassifier

BACKBONE, _, RANK = MODELS["types"]


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--held-out", type=int, default=0, help="questions to try a recipe on")
    parser.add_argument("--epochs", type=int, default=4)
    parser.add_argument("--learning-rate", type=float, default=1e-3)
    args = parser.parse_args()
    name = f"types-{args.epochs}-{args.learning_rate}" if args.held_out else "types"

    tested = {text for text, _ in read_trec(args.data, "test")}  # A few are in both files.
    labels = {text: question_type(label) for text, label in read_trec(args.data, "train")}
    texts = [text for text in labels if text not in tested]
    random.Random(0).shuffle(texts)
    held_out, texts = texts[: args.held_out], texts[args.held_out :]

    tokenizer = AutoTokenizer.from_pretrained(BACKBONE)
    model = AutoModelForSequenceClassification.from_pretrained(
        BACKBONE,
        id2label=dict(enumerate(QUESTION_TYPES)),
        attention_probs_dropout_prob=0.0,
        attn_implementation="eager",
    )
    rows = [{**tokenizer(text), "labels": QUESTION_TYPES.index(labels[text])} for text in texts]
    lora = peft.LoraConfig(
        r=RANK,
        lora_alpha=RANK,
        target_modules=["query", "key", "value", "dense"],
        task_type="SEQ_CLS",
    )
    model = train_adapter(
        model,
        lora,
        Dataset.from_list(rows),
        DataCollatorWithPadding(tokenizer),
        args.work / f"{name}-checkpoints",
        num_train_epochs=args.epochs,
        per_device_train_batch_size=32,
        learning_rate=args.learning_rate,
        label_smoothing_factor=0.1,
    )
    model.save_pretrained(args.work / name)
    tokenizer.save_pretrained(args.work / name)
    print(f"trained on {len(texts)} questions; {time.process_time():.0f} s of CPU time")
    if held_out:
        found = QuestionClassifier(args.work / name).classify(held_out)
        right = (labels[text] == own for text, own in zip(held_out, found, strict=True))
        print(f"held-out accuracy: {fmean(right):.4f}")


if __name__ == "__main__":
    main()
