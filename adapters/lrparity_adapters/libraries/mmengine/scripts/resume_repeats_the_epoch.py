"""Resumed in mid-epoch, the loop by epochs trains the whole epoch again."""

import os
import sys
import tempfile

import torch
from mmengine.model import BaseModel
from mmengine.runner import Runner

os.environ["TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD"] = "1"  # Or no checkpoint loads.


class Model(BaseModel):  # type: ignore[misc]
    def forward(self, batch: object, mode: str) -> object:
        return {"loss": self.weight.sum()}


def trained(folder: str, **more: object) -> Runner:
    model, data = Model(), torch.utils.data.DataLoader([[0.0]] * 2)
    model.weight = torch.nn.Parameter(torch.zeros(1))
    runner = Runner(
        model,
        folder,
        train_dataloader=data,
        train_cfg={"by_epoch": True, "max_epochs": 2},
        optim_wrapper={"optimizer": {"type": "SGD", "lr": 1.0}},
        param_scheduler={"type": "ExponentialLR", "gamma": 0.5},
        default_hooks={"checkpoint": {"type": "CheckpointHook", "by_epoch": False, "interval": 1}},
        log_level="ERROR",
        **more,
    )
    runner.train()
    return runner


with tempfile.TemporaryDirectory() as folder:
    expected = -trained(folder).model.weight.item()
    observed = -trained(folder, resume=True, load_from=f"{folder}/iter_1.pth").model.weight.item()
print(f"observed: the rates add up to {observed}")
print(f"expected: {expected}, as without the interruption")
sys.exit(observed != expected)
