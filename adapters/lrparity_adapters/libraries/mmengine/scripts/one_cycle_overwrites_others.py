"""The first of two one-cycles runs at the rates of the second."""

import sys

import torch
from mmengine.optim.scheduler import OneCycleLR

optimizer = torch.optim.SGD([torch.zeros(1)], lr=1.0)
first = OneCycleLR(optimizer, eta_max=1.0, begin=0, end=10)
second = OneCycleLR(optimizer, eta_max=0.1, begin=10, end=20)
optimizer.step()
first.step()
second.step()
observed = optimizer.param_groups[0]["lr"]
print(f"observed: {observed}")
print("expected: 0.52, halfway up the first cycle")
sys.exit(abs(observed - 0.52) > 1e-9)
