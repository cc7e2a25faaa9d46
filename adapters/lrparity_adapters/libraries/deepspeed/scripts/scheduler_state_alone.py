"""Loading only the scheduler's state leaves the optimizer at the rate of step 0."""

import sys

import torch
from deepspeed.runtime.lr_schedules import LRRangeTest

optimizer = torch.optim.SGD([torch.zeros(1)], lr=1.0)
scheduler = LRRangeTest(optimizer, 0.25, 2)
optimizer.step()
scheduler.step()
state = scheduler.state_dict()

optimizer = torch.optim.SGD([torch.zeros(1)], lr=1.0)
scheduler = LRRangeTest(optimizer, 0.25, 2)
scheduler.load_state_dict(state)
observed = optimizer.param_groups[0]["lr"]
print(f"observed: {observed}")
print("expected: 0.375, the rate of step 1")
sys.exit(observed != 0.375)
