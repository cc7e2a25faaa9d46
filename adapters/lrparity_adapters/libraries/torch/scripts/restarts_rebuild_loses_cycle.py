"""CosineAnnealingWarmRestarts, resumed with last_epoch, lands in the wrong cycle."""

import torch
from torch.optim.lr_scheduler import CosineAnnealingWarmRestarts

optimizer = torch.optim.SGD([torch.zeros(1)], lr=1.0)
scheduler = CosineAnnealingWarmRestarts(optimizer, T_0=2, T_mult=2)
for _ in range(4):
    optimizer.step()
    scheduler.step()

state = optimizer.state_dict()
optimizer = torch.optim.SGD([{"params": [torch.zeros(1)], "initial_lr": 1.0}], lr=1.0)
scheduler = CosineAnnealingWarmRestarts(optimizer, T_0=2, T_mult=2, last_epoch=3)
optimizer.load_state_dict(state)
for _ in range(2):
    optimizer.step()
    scheduler.step()
observed, expected = optimizer.param_groups[0]["lr"], 1.0
print("observed", observed, "at step 6, where the third cycle starts")
print("expected", expected)
raise SystemExit(int(abs(observed - expected) > 1e-9))
