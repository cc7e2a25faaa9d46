"""ExponentialLR, resumed with last_epoch, applies one factor twice."""

import torch
from torch.optim.lr_scheduler import ExponentialLR

optimizer = torch.optim.SGD([torch.zeros(1)], lr=1.0)
scheduler = ExponentialLR(optimizer, gamma=0.5)
for _ in range(2):
    optimizer.step()
    scheduler.step()

state = optimizer.state_dict()
optimizer = torch.optim.SGD([torch.zeros(1)], lr=1.0)
optimizer.load_state_dict(state)
scheduler = ExponentialLR(optimizer, gamma=0.5, last_epoch=1)
observed, expected = optimizer.param_groups[0]["lr"], 0.5**2
print("observed", observed, "at step 2")
print("expected", expected)
raise SystemExit(int(abs(observed - expected) > 1e-9))
