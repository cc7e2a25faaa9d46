"""Resuming with last_step waits for begin a second time."""

import sys

import torch
from mmengine.optim.scheduler import ExponentialLR

optimizer = torch.optim.SGD([torch.zeros(1)], lr=1.0)
scheduler = ExponentialLR(optimizer, gamma=0.5, begin=2)
for _ in range(2):
    optimizer.step()
    scheduler.step()
scheduler = ExponentialLR(optimizer, gamma=0.5, begin=2, last_step=1)
scheduler.step()
observed = optimizer.param_groups[0]["lr"]
print(f"observed: {observed}")
print("expected: 0.5, the rate of step 3")
sys.exit(abs(observed - 0.5) > 1e-9)
