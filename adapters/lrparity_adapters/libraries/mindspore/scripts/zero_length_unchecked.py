"""CosineAnnealingLR accepts T_max=0 and then sets the rate to NaN."""

import math
import sys

import mindspore as ms
from mindspore.experimental import optim

optimizer = optim.SGD([ms.Parameter([0.0], name="weight")], lr=1.0)
rate: "float | None"
try:
    scheduler = optim.lr_scheduler.CosineAnnealingLR(optimizer, T_max=0)
    scheduler.step()
    rate = float(scheduler.get_last_lr()[0])
except ValueError:
    rate = None
print("observed at step 1:", "ValueError" if rate is None else rate)
print("expected at step 1: a finite rate, or ValueError")
sys.exit(rate is not None and not math.isfinite(rate))
