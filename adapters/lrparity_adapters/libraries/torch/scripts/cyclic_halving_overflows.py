"""CyclicLR in triangular2 mode overflows in its 1,025th cycle."""

import torch
from torch.optim.lr_scheduler import CyclicLR

optimizer = torch.optim.SGD([torch.zeros(1)], lr=1.0)
print("expected", 0.01, "at step 2048")
try:
    scheduler = CyclicLR(optimizer, 0.01, 0.1, 1, mode="triangular2")
    for _ in range(2048):
        optimizer.step()
        scheduler.step()
except OverflowError as error:
    print("observed", type(error).__name__)
    raise SystemExit(1) from None
observed = optimizer.param_groups[0]["lr"]
print("observed", observed)
raise SystemExit(int(abs(observed - 0.01) > 1e-9))
