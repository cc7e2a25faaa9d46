"""OneCycleLR divides by zero when pct_start * total_steps is 1."""

import sys

import torch
from mmengine.optim.scheduler import OneCycleLR

optimizer = torch.optim.SGD([torch.zeros(1)], lr=1.0)
try:
    OneCycleLR(optimizer, eta_max=1.0, pct_start=0.1, end=10)
    observed = str(optimizer.param_groups[0]["lr"])
except (ValueError, ZeroDivisionError) as error:
    observed = type(error).__name__
print(f"observed: {observed}")
print("expected: a rate, or ValueError")
sys.exit(observed == "ZeroDivisionError")
