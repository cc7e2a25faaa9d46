"""The Runner cannot resume from the checkpoint that it has just written."""

import pickle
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
loop, sgd = {"by_epoch": True, "max_epochs": 1}, {"optimizer": {"type": "SGD", "lr": 1.0}}
with tempfile.TemporaryDirectory() as folder:
    runner = Runner(model, folder, data, train_cfg=loop, optim_wrapper=sgd, log_level="ERROR")
    runner.train()
    try:
        runner.resume(f"{folder}/epoch_1.pth")
        observed = "a resumed training"
    except pickle.UnpicklingError:
        observed = "UnpicklingError"
print(f"observed: {observed}")
print("expected: a resumed training")
sys.exit(observed != "a resumed training")
