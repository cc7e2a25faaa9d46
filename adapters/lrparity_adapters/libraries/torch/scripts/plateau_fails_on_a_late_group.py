"""ReduceLROnPlateau raises at its first reduction after add_param_group."""

import torch
from torch.optim.lr_scheduler import ReduceLROnPlateau

optimizer = torch.optim.SGD([torch.zeros(1)], lr=1.0)
scheduler = ReduceLROnPlateau(optimizer, factor=0.5, patience=0)
optimizer.add_param_group({"params": [torch.zeros(1)]})
print("expected", [0.5, 0.5], "after one reduction")
try:
    for loss in 1.0, 2.0:
        optimizer.step()
        scheduler.step(loss)
except IndexError as error:
    print("observed", type(error).__name__)
    raise SystemExit(1) from None
observed = [group["lr"] for group in optimizer.param_groups]
print("observed", observed)
raise SystemExit(int(observed != [0.5, 0.5]))
