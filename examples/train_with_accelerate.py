"""Train a new model in a plain accelerate loop. Usage: DATASET_FILE OUTPUT BACKBONE"""

import sys

import torch
from accelerate import Accelerator
from torch.utils.data import DataLoader

import hf_scope

dataset_file, output, backbone = sys.argv[1:]
model = hf_scope.ScopeModel.from_encoder_pretrained(backbone, missing_rate=0.5)
processor = hf_scope.ScopeProcessor.from_config(model.config)
encoded = processor.encode_dataset(hf_scope.load_dataset(dataset_file)["train"])
model.config.labeled_prior = hf_scope.estimate_prior(encoded)

accelerator = Accelerator()
model, optimizer, batches = accelerator.prepare(
    model,
    torch.optim.AdamW(model.parameters(), lr=2e-4),
    DataLoader(encoded, batch_size=8, shuffle=True, collate_fn=hf_scope.ScopeCollator()),
)
for epoch in range(2):
    for batch in batches:
        loss = model(**batch).loss
        accelerator.backward(loss)
        accelerator.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
        optimizer.zero_grad()
    accelerator.print(f"epoch {epoch}: loss {loss.item():.3f}")

if accelerator.is_main_process:
    accelerator.unwrap_model(model).save_pretrained(output)
    processor.save_pretrained(output)
