"""On a plateau, groups that inherit a tensor rate are reduced once for each group."""

import sys

import torch
from transformers import get_reduce_on_plateau_schedule

groups = [{"params": [torch.zeros(1)]} for _ in range(2)]
optimizer = torch.optim.SGD(groups, lr=torch.tensor(1.0))
scheduler = get_reduce_on_plateau_schedule(optimizer, factor=0.5, patience=0)
for loss in (1.0, 1.0):
    scheduler.step(loss)
observed = [float(group["lr"]) for group in optimizer.param_groups]
print(f"observed: {observed}")
print("expected: [0.5, 0.5], after one reduction")
sys.exit(observed != [0.5, 0.5])
