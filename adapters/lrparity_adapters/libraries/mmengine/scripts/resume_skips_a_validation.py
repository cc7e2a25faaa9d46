"""A resumed Runner's plateau scheduler has missed the validation at the checkpoint."""

import os
import sys
import tempfile

import torch
from mmengine.evaluator import BaseMetric
from mmengine.model import BaseModel
from mmengine.runner import Runner

os.environ["TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD"] = "1"  # Or no checkpoint loads.


class Model(BaseModel):  # type: ignore[misc]
    def forward(self, batch: object, mode: str) -> object:
        return {"loss": self.weight.sum()} if mode == "loss" else [0.0]


class Flat(BaseMetric):  # type: ignore[misc]
    def process(self, data_batch: object, data_samples: object) -> None:
        self.results.append(1.0)

    def compute_metrics(self, results: object) -> object:
        return {"loss": 1.0}


def trained(folder: str, **more: object) -> Runner:
    model, data = Model(), torch.utils.data.DataLoader([[0.0]] * 2)
    model.weight = torch.nn.Parameter(torch.zeros(1))
    runner = Runner(
        model,
        folder,
        train_dataloader=data,
        train_cfg={"by_epoch": True, "max_epochs": 3},
        optim_wrapper={"optimizer": {"type": "SGD", "lr": 1.0}},
        param_scheduler={"type": "ReduceOnPlateauLR", "factor": 0.5, "patience": 0, "end": 10},
        val_dataloader=data,
        val_cfg={},
        val_evaluator=[Flat()],
        log_level="ERROR",
        **more,
    )
    runner.train()
    return runner


with tempfile.TemporaryDirectory() as folder:
    whole = trained(folder)
    resumed = trained(folder, resume=True, load_from=f"{folder}/epoch_2.pth")
observed, expected = (each.optim_wrapper.get_lr()["lr"][0] for each in (resumed, whole))
print(f"observed: {observed}")
print(f"expected: {expected}, as without the interruption")
sys.exit(observed != expected)
