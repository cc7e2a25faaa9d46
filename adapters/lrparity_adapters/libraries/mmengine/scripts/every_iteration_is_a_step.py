"""Under accumulation, the Runner steps a scheduler after each batch."""

import sys
import tempfile

import torch
from mmengine.model import BaseModel
from mmengine.runner import Runner


class Model(BaseModel):  # type: ignore[misc]
    def forward(self, batch: object, mode: str) -> object:
        return {"loss": self.weight.sum()}


model, data = Model(), torch.utils.data.DataLoader([[0.0]] * 2)
model.weight = torch.nn.Parameter(torch.zeros(1))
config = {
    "train_cfg": {"by_epoch": True, "max_epochs": 1},
    "optim_wrapper": {"optimizer": {"type": "SGD", "lr": 1.0}, "accumulative_counts": 2},
    "param_scheduler": {"type": "ExponentialLR", "gamma": 0.5, "by_epoch": False},
}
with tempfile.TemporaryDirectory() as folder:
    Runner(model, folder, data, log_level="ERROR", **config).train()
print(f"observed: {-model.weight.item()}")
print("expected: 1.0, the rate of the first update")
sys.exit(model.weight.item() != -1.0)
