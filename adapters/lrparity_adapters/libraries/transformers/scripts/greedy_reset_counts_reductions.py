"""GreedyLR's reset_start counts attempted reductions, not the documented steps at min_lr."""

import sys

import torch
from transformers import GreedyLR

optimizer = torch.optim.SGD([torch.zeros(1)], lr=1.0)
scheduler = GreedyLR(optimizer, factor=0.5, patience=9, min_lr=0.5, reset_start=20)
rates = []
for _ in range(250):
    scheduler.step(1.0)
    rates.append(optimizer.param_groups[0]["lr"])
arrived = rates.index(0.5)
observed = [*rates, 1.0].index(1.0, arrived) - arrived
print(f"observed: {observed} steps at min_lr before the reset")
print("expected: 20, give or take one")
sys.exit(abs(observed - 20) > 1)
