"""Under torch.compile, NAdam's running mean keeps the second beta1 of a cycle."""

import torch
from torch.optim.lr_scheduler import CyclicLR


def running_mean(compiled: bool) -> float:
    weight = torch.zeros(4)
    weight.grad = torch.ones(4)
    optimizer = torch.optim.NAdam([weight], lr=torch.tensor(1.0))
    scheduler = CyclicLR(optimizer, 0.125, 0.5, 2, base_momentum=0.5, max_momentum=0.875)
    update = torch.compile(optimizer.step) if compiled else optimizer.step
    for _ in range(3):
        update()
        scheduler.step()
    return float(optimizer.state[weight]["exp_avg"][0])


gap = abs(running_mean(compiled=True) - running_mean(compiled=False))
print("observed a gap of", round(gap, 4), "between the compiled and the eager running mean")
print("expected a gap of", 0.0)
raise SystemExit(int(gap > 1e-6))
