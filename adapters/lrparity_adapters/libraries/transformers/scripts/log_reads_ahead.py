"""The Trainer logs the rate of the next update."""

import sys
import tempfile

import torch
from transformers import Trainer, TrainingArguments


class Model(torch.nn.Linear):  # type: ignore[misc]
    def forward(self, labels: torch.Tensor) -> dict[str, torch.Tensor]:
        return {"loss": self.weight.sum()}


options = {"learning_rate": 1.0, "max_steps": 4, "logging_steps": 1, "report_to": "none"}
with tempfile.TemporaryDirectory() as folder:
    arguments = TrainingArguments(folder, use_cpu=True, **options)
    trainer = Trainer(Model(1, 1), arguments, train_dataset=[{"labels": torch.zeros(1)}])
    trainer.train()
logged = {entry["step"]: entry["learning_rate"] for entry in trainer.state.log_history[:-1]}
observed = logged[2]

print("observed for the second update:", observed)
print("expected for the second update: 0.75")
sys.exit(observed != 0.75)
