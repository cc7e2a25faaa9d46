"""ConstantLR accepts factor=0, then divides by it."""

import torch
from torch.optim.lr_scheduler import ConstantLR

optimizer = torch.optim.SGD([torch.zeros(1)], lr=1.0)
print("expected", 1.0, "at step 3")
try:
    scheduler = ConstantLR(optimizer, factor=0, total_iters=3)
except ValueError as refusal:
    print("observed", repr(refusal))
    raise SystemExit(0) from None
try:
    for _ in range(3):
        optimizer.step()
        scheduler.step()
except (ZeroDivisionError, ValueError) as error:
    print("observed", type(error).__name__)
    raise SystemExit(1) from None
observed = optimizer.param_groups[0]["lr"]
print("observed", observed)
raise SystemExit(int(abs(observed - 1.0) > 1e-9))
