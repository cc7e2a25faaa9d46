"""ReduceLROnPlateau puts a float in the place of a tensor rate."""

import torch
from torch.optim.lr_scheduler import ReduceLROnPlateau

rate = torch.tensor(1.0)
optimizer = torch.optim.SGD([torch.zeros(1)], lr=rate)
scheduler = ReduceLROnPlateau(optimizer, factor=0.5, patience=0)
for loss in 1.0, 2.0:
    optimizer.step()
    scheduler.step(loss)
observed, expected = repr(optimizer.param_groups[0]["lr"]), repr(torch.tensor(0.5))
print("observed", observed, "after one reduction")
print("expected", expected)
raise SystemExit(int(observed != expected))
