"""A flat negative metric is taken for progress."""

import sys

import torch
from mmengine.optim.scheduler import ReduceOnPlateauLR

optimizer = torch.optim.SGD([torch.zeros(1)], lr=1.0)
scheduler = ReduceOnPlateauLR(optimizer, factor=0.5, patience=0)
for loss in (-2.0, -2.0):
    scheduler.step()
    scheduler.step({"loss": loss})
observed = optimizer.param_groups[0]["lr"]
print(f"observed: {observed}")
print("expected: 0.5, after an epoch without progress")
sys.exit(abs(observed - 0.5) > 1e-9)
