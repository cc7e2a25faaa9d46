"""With PyTorch 2.6 or later, the Trainer cannot resume from its own checkpoint."""

import pickle
import sys
import tempfile

import torch
from transformers import Trainer, TrainingArguments


class Model(torch.nn.Linear):  # type: ignore[misc]
    def forward(self, labels: torch.Tensor) -> dict[str, torch.Tensor]:
        return {"loss": self.weight.sum()}


data = [{"labels": torch.zeros(1)}]
with tempfile.TemporaryDirectory() as folder:
    arguments = TrainingArguments(folder, max_steps=2, save_steps=1, use_cpu=True, report_to="none")
    Trainer(Model(1, 1), arguments, train_dataset=data).train()
    trainer = Trainer(Model(1, 1), arguments, train_dataset=data)
    try:
        observed = f"{trainer.train(f'{folder}/checkpoint-1').global_step} steps"
    except pickle.UnpicklingError:
        observed = "UnpicklingError"

print("observed:", observed)
print("expected: 2 steps")
sys.exit(observed != "2 steps")
