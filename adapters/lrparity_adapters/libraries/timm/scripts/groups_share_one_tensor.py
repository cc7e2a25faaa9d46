"""On a plateau, groups that inherit a tensor rate are reduced once for each group."""

import importlib.util
import sys

import torch

if spec := importlib.util.find_spec("timm"):  # skip timm's __init__, which needs torchvision
    sys.modules["timm"] = importlib.util.module_from_spec(spec)
schedulers = importlib.import_module("timm.scheduler")

groups = [{"params": [torch.zeros(1)]} for _ in range(2)]
optimizer = torch.optim.SGD(groups, lr=torch.tensor(1.0))
scheduler = schedulers.PlateauLRScheduler(optimizer, decay_rate=0.5, patience_t=0)
for epoch in (1, 2):
    scheduler.step(epoch, metric=1.0)
observed = [float(group["lr"]) for group in optimizer.param_groups]
print(f"observed: {observed}")
print("expected: [0.5, 0.5], after one reduction")
sys.exit(observed != [0.5, 0.5])
