"""ReduceLROnPlateau never reduces the rate on a flat negative metric."""

import math
import sys

import mindspore as ms
from mindspore.experimental import optim

optimizer = optim.SGD([ms.Parameter([0.0], name="weight")], lr=1.0)
scheduler = optim.lr_scheduler.ReduceLROnPlateau(optimizer, factor=0.5, patience=0)
for _ in range(2):
    scheduler.step(-2.0)
rate = float(scheduler.get_last_lr()[0])
print("observed after two metrics of -2:", rate)
print("expected, as after two metrics of 2: 0.5")
sys.exit(not math.isclose(rate, 0.5, rel_tol=1e-5))
