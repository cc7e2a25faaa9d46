"""With a tensor rate, the readings of get_last_lr() change after they are taken."""

import torch
from torch.optim.lr_scheduler import ExponentialLR

optimizer = torch.optim.SGD([torch.zeros(1)], lr=torch.tensor(1.0))
scheduler = ExponentialLR(optimizer, gamma=0.5)
log = []
for _ in range(3):
    log.append(scheduler.get_last_lr()[0])
    optimizer.step()
    scheduler.step()
observed, expected = [float(rate) for rate in log], [1.0, 0.5, 0.25]
print("observed", observed)
print("expected", expected)
raise SystemExit(int(observed != expected))
