"""With total_iters=0, ConstantLR, LinearLR and PolynomialLR keep their first rate for ever."""

import math
import sys

import mindspore as ms
from mindspore.experimental import optim

optimizer = optim.SGD([ms.Parameter([0.0], name="weight")], lr=1.0)
rate: "float | None"
try:
    scheduler = optim.lr_scheduler.ConstantLR(optimizer, factor=0.25, total_iters=0)
    for _ in range(3):
        scheduler.step()
    rate = float(scheduler.get_last_lr()[0])
except ValueError:
    rate = None
print("observed at step 3:", "ValueError" if rate is None else rate)
print("expected at step 3: 1.0, or ValueError")
sys.exit(rate is not None and not math.isclose(rate, 1.0, rel_tol=1e-5))
