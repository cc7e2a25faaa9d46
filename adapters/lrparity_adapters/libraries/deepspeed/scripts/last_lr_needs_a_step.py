"""OneCycle's get_last_lr() raises before the first step."""

import sys

import torch
from deepspeed.runtime.lr_schedules import OneCycle

optimizer = torch.optim.Adam([torch.zeros(1)], lr=1.0)
scheduler = OneCycle(optimizer, 0.1, 1.0)
try:
    observed = scheduler.get_last_lr()
except AssertionError as error:
    observed = error
print(f"observed: {observed!r}")
print("expected: [0.1], the rate that the constructor set")
sys.exit(observed != [0.1])
