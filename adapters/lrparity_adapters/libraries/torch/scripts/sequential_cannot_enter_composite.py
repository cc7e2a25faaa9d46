"""SequentialLR raises at the milestone of a ChainedScheduler."""

import torch
from torch.optim.lr_scheduler import ChainedScheduler, ConstantLR, ExponentialLR, SequentialLR

optimizer = torch.optim.SGD([torch.zeros(1)], lr=1.0)
later = ChainedScheduler([ExponentialLR(optimizer, 0.5), ConstantLR(optimizer, 0.5)])
print("expected", 0.25, "at step 4")
try:
    scheduler = SequentialLR(optimizer, [ConstantLR(optimizer), later], [3])
    for _ in range(4):
        optimizer.step()
        scheduler.step()
except ValueError as refusal:
    print("observed", repr(refusal))
    raise SystemExit(0) from None
except (NotImplementedError, TypeError, AttributeError) as error:
    print("observed", type(error).__name__)
    raise SystemExit(1) from None
observed = optimizer.param_groups[0]["lr"]
print("observed", observed)
raise SystemExit(int(abs(observed - 0.25) > 1e-9))
