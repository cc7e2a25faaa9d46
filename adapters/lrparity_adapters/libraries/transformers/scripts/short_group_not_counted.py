"""Under accumulation, a training of 4 epochs ends early."""

import sys
import tempfile

import torch
from transformers import Trainer, TrainingArguments


class Model(torch.nn.Linear):  # type: ignore[misc]
    def forward(self, labels: torch.Tensor) -> dict[str, torch.Tensor]:
        seen.append(labels)
        return {"loss": self.weight.sum()}


seen: list[torch.Tensor] = []
data = [{"labels": torch.zeros(1)}] * 3
options = {"num_train_epochs": 4, "per_device_train_batch_size": 1, "report_to": "none"}
with tempfile.TemporaryDirectory() as folder:
    arguments = TrainingArguments(folder, gradient_accumulation_steps=2, use_cpu=True, **options)
    Trainer(Model(1, 1), arguments, train_dataset=data).train()

print(f"observed epochs: {len(seen) / len(data):.1f}")
print("expected epochs: 4.0")
sys.exit(len(seen) != 4 * len(data))
