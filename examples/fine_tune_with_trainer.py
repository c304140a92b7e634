"""Fine-tune on your own rows with the stock Trainer. Usage: DATASET_FILE OUTPUT [MODEL]"""

import sys

from transformers import AutoModel, AutoProcessor, Trainer, TrainingArguments

import hf_scope

rows = hf_scope.load_dataset(sys.argv[1])["train"].to_list()  # Each has `context` and `spans`.
output, start = sys.argv[2], sys.argv[3] if len(sys.argv) > 3 else hf_scope.checkpoint("small")
model, processor = AutoModel.from_pretrained(start), AutoProcessor.from_pretrained(start)

train = processor.encode_dataset([row for number, row in enumerate(rows) if number % 5])
tuning = processor.encode_dataset(rows[::5])
print(f"{sum(train['num_unreachable'])} of {sum(train['num_spans'])} labels could not be used")
model.config.missing_rate = 0.5  # γ: the share of good answers that nobody labelled
model.config.labeled_prior = hf_scope.estimate_prior(train)

trainer = Trainer(
    model=model,
    args=TrainingArguments(output, learning_rate=1e-4, num_train_epochs=3, save_strategy="no"),
    train_dataset=train,
    eval_dataset=tuning,
    data_collator=hf_scope.ScopeCollator(),
    processing_class=processor,
    compute_metrics=hf_scope.span_metrics(tuning),
)
trainer.train()
model.config.threshold = trainer.evaluate()["eval_threshold"]
trainer.save_model()
