"""The numbers in step_rules are read as boundaries, where the docstring gives lengths."""

import sys

import torch
from diffusers.optimization import get_piecewise_constant_schedule

optimizer = torch.optim.SGD([torch.zeros(1)], lr=1.0)
scheduler = get_piecewise_constant_schedule(optimizer, "1:10,0.1:20,0.01:30,0.005")
rates = []
for _ in range(70):
    rates.append(optimizer.param_groups[0]["lr"])
    optimizer.step()
    scheduler.step()
observed = rates.count(0.1)
print(f"observed: {observed} steps at 0.1")
print("expected: 20, as in the example of the docstring")
sys.exit(observed != 20)
