"""Resumed with last_batch_iteration, WarmupCosineLR takes the current rate for its peak."""

import sys

import torch
from deepspeed.runtime.lr_schedules import WarmupCosineLR

optimizer = torch.optim.SGD([torch.zeros(1)], lr=1.0)
scheduler = WarmupCosineLR(optimizer, 10, warmup_num_steps=2)
for _ in range(6):
    optimizer.step()
    scheduler.step()
state = optimizer.state_dict()
scheduler.step()
uninterrupted = optimizer.param_groups[0]["lr"]

optimizer = torch.optim.SGD([torch.zeros(1)], lr=1.0)
optimizer.load_state_dict(state)
scheduler = WarmupCosineLR(optimizer, 10, warmup_num_steps=2, last_batch_iteration=5)
scheduler.step()
observed = optimizer.param_groups[0]["lr"]
print(f"observed: {observed} at step 7, against {uninterrupted} without a resume")
print("expected: the same rate")
sys.exit(observed != uninterrupted)
