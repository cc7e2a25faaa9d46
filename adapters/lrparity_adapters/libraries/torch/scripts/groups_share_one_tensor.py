"""With a tensor rate, the last group's schedule overwrites the first group's."""

import torch
from torch.optim.lr_scheduler import LambdaLR

groups = [{"params": [torch.zeros(1)]} for _ in range(2)]
optimizer = torch.optim.SGD(groups, lr=torch.tensor(1.0))
scheduler = LambdaLR(optimizer, [lambda step: 0.5**step, lambda step: 1.0])
optimizer.step()
scheduler.step()
observed, expected = float(optimizer.param_groups[0]["lr"]), 0.5
print("observed", observed, "in the first group at step 1")
print("expected", expected)
raise SystemExit(int(abs(observed - expected) > 1e-9))
