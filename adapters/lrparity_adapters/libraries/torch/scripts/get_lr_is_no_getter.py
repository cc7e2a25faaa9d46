"""get_lr(), called from outside, applies the latest factor a second time."""

import torch
from torch.optim.lr_scheduler import StepLR

optimizer = torch.optim.SGD([torch.zeros(1)], lr=1.0)
scheduler = StepLR(optimizer, step_size=3, gamma=0.5)
for _ in range(3):
    optimizer.step()
    scheduler.step()
observed, expected = scheduler.get_lr()[0], optimizer.param_groups[0]["lr"]
print("observed", observed, "as the reported rate of step 3")
print("expected", expected)
raise SystemExit(int(abs(observed - expected) > 1e-9))
