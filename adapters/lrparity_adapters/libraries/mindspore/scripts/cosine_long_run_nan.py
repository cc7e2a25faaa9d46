"""A long CosineAnnealingLR turns NaN just before its end: 1 + cos rounds to 0 in float32."""

import math
import sys

import mindspore as ms
from mindspore.experimental import optim

optimizer = optim.SGD([ms.Parameter([0.0], name="weight")], lr=1.0)
scheduler = optim.lr_scheduler.CosineAnnealingLR(optimizer, T_max=20000, eta_min=0.01)
scheduler.step(19995)  # saves time only: stepping there one by one ends the same way
for _ in range(5):
    scheduler.step()
rate = float(scheduler.get_last_lr()[0])
print("observed at step 20000:", rate)
print("expected at step 20000: 0.01")
sys.exit(not math.isclose(rate, 0.01, rel_tol=1e-5))
