"""CosineAnnealingWarmRestarts, resumed with last_epoch in its third cycle, misses the restart."""

import torch
from torch.optim.lr_scheduler import CosineAnnealingWarmRestarts

optimizer = torch.optim.SGD([torch.zeros(1)], lr=1.0)
scheduler = CosineAnnealingWarmRestarts(optimizer, T_0=2)
for _ in range(4):
    optimizer.step()
    scheduler.step()

state = optimizer.state_dict()
optimizer = torch.optim.SGD([torch.zeros(1)], lr=1.0)
optimizer.load_state_dict(state)
scheduler = CosineAnnealingWarmRestarts(optimizer, T_0=2, last_epoch=3)
observed, expected = optimizer.param_groups[0]["lr"], 1.0
print("observed", observed, "at step 4, where the third cycle starts")
print("expected", expected)
raise SystemExit(int(abs(observed - expected) > 1e-9))
