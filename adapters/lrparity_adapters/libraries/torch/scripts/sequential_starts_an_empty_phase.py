"""With a warm-up of no steps, SequentialLR keeps the warm-up's first factor."""

import torch
from torch.optim.lr_scheduler import LinearLR, SequentialLR, StepLR

optimizer = torch.optim.SGD([torch.zeros(1)], lr=1.0)
phases = [LinearLR(optimizer, start_factor=0.1), StepLR(optimizer, step_size=1, gamma=0.5)]
scheduler = SequentialLR(optimizer, phases, milestones=[0])
observed, expected = [], [1.0, 0.5, 0.25]
for _ in range(3):
    observed.append(round(optimizer.param_groups[0]["lr"], 9))
    optimizer.step()
    scheduler.step()
print("observed", observed)
print("expected", expected)
raise SystemExit(int(observed != expected))
