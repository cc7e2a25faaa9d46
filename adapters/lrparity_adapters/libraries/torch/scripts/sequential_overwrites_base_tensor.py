"""With a tensor rate, the second phase of a SequentialLR starts from the first one's rate."""

import torch
from torch.optim.lr_scheduler import ConstantLR, CosineAnnealingLR, SequentialLR

optimizer = torch.optim.SGD([torch.zeros(1)], lr=torch.tensor(1.0))
phases = [ConstantLR(optimizer, factor=0.25), CosineAnnealingLR(optimizer, T_max=10)]
scheduler = SequentialLR(optimizer, phases, milestones=[2])
for _ in range(2):
    optimizer.step()
    scheduler.step()
observed, expected = float(optimizer.param_groups[0]["lr"]), 1.0
print("observed", observed, "at step 2, where the cosine starts")
print("expected", expected)
raise SystemExit(int(abs(observed - expected) > 1e-9))
