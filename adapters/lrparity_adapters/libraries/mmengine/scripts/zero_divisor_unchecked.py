"""A step_size of 0 is not refused, and ends in ZeroDivisionError."""

import sys

import torch
from mmengine.optim.scheduler import StepLR

optimizer = torch.optim.SGD([torch.zeros(1)], lr=1.0)
try:
    scheduler = StepLR(optimizer, step_size=0, begin=2)
    for _ in range(3):
        optimizer.step()
        scheduler.step()
    observed = str(optimizer.param_groups[0]["lr"])
except (ValueError, ZeroDivisionError) as error:
    observed = type(error).__name__
print(f"observed: {observed}")
print("expected: a rate, or ValueError")
sys.exit(observed == "ZeroDivisionError")
