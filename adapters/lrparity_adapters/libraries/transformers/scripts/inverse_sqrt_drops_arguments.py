"""get_scheduler drops the timescale of the inverse square root."""

import sys

import torch
import transformers

optimizer = torch.optim.SGD([torch.zeros(1)], lr=1.0)
own = {"timescale": 8}
scheduler = transformers.get_scheduler("inverse_sqrt", optimizer, 1, scheduler_specific_kwargs=own)
for _ in range(2):
    optimizer.step()
    scheduler.step()
observed, expected = optimizer.param_groups[0]["lr"], (8 / 9) ** 0.5

print("observed at step 2:", observed)
print("expected at step 2:", expected)
sys.exit(abs(observed - expected) > 1e-12)
