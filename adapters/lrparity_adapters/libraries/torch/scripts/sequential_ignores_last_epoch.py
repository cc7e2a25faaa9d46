"""SequentialLR, resumed with last_epoch, starts from its first rate again."""

import torch
from torch.optim.lr_scheduler import SequentialLR, StepLR

optimizer = torch.optim.SGD([torch.zeros(1)], lr=1.0)
scheduler = SequentialLR(optimizer, [StepLR(optimizer, 3), StepLR(optimizer, 2)], [5])
for _ in range(2):
    optimizer.step()
    scheduler.step()

state = optimizer.state_dict()
optimizer = torch.optim.SGD([{"params": [torch.zeros(1)], "initial_lr": 1.0}], lr=1.0)
scheduler = SequentialLR(optimizer, [StepLR(optimizer, 3), StepLR(optimizer, 2)], [5], last_epoch=1)
optimizer.load_state_dict(state)
optimizer.step()
scheduler.step()
observed, expected = optimizer.param_groups[0]["lr"], 0.1
print("observed", observed, "at step 3, the first that decays")
print("expected", expected)
raise SystemExit(int(abs(observed - expected) > 1e-9))
