"""With a tensor rate, ReduceLROnPlateau applies its factor once for each group."""

import torch
from torch.optim.lr_scheduler import ReduceLROnPlateau

groups = [{"params": [torch.zeros(1)]} for _ in range(2)]
optimizer = torch.optim.SGD(groups, lr=torch.tensor(1.0))
scheduler = ReduceLROnPlateau(optimizer, factor=0.5, patience=0)
scheduler.step(1.0)
scheduler.step(2.0)
observed, expected = float(optimizer.param_groups[0]["lr"]), 0.5
print("observed", observed, "after one reduction")
print("expected", expected)
raise SystemExit(int(abs(observed - expected) > 1e-9))
