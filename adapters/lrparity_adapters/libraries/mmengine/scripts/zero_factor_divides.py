"""A warm-up from a factor of 0 is accepted, and ends in ZeroDivisionError."""

import sys

import torch
from mmengine.optim.scheduler import LinearLR

optimizer = torch.optim.SGD([torch.zeros(1)], lr=1.0)
try:
    scheduler = LinearLR(optimizer, start_factor=0.0, end=5)
    for _ in range(1):
        optimizer.step()
        scheduler.step()
    observed = str(optimizer.param_groups[0]["lr"])
except (ValueError, ZeroDivisionError) as error:
    observed = type(error).__name__
print(f"observed: {observed}")
print("expected: a rate, or ValueError")
sys.exit(observed == "ZeroDivisionError")
