"""SequentialLR cannot be built with a ChainedScheduler among its schedulers."""

import torch
from torch.optim.lr_scheduler import ChainedScheduler, ConstantLR, ExponentialLR, SequentialLR

optimizer = torch.optim.SGD([torch.zeros(1)], lr=1.0)
first = ConstantLR(optimizer, 0.5)
later = ChainedScheduler([ExponentialLR(optimizer, 0.5), ConstantLR(optimizer, 0.5)])
print("expected", 0.5, "at step 0")
try:
    scheduler = SequentialLR(optimizer, [first, later], [3])
except AttributeError as error:
    print("observed", type(error).__name__)
    raise SystemExit(1) from None
observed = optimizer.param_groups[0]["lr"]
print("observed", observed)
raise SystemExit(int(abs(observed - 0.5) > 1e-9))
