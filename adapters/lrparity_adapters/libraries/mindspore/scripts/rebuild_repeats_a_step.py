"""A scheduler rebuilt with last_epoch applies its latest change to the rate a second time."""

import math
import sys

import mindspore as ms
from mindspore.experimental import optim

weight = ms.Parameter([0.0], name="weight")
# The saved training had taken 3 steps from the rate 1.0, and had come to 0.5.
optimizer = optim.SGD([{"params": [weight], "lr": 0.5, "initial_lr": 1.0}], lr=1.0)
scheduler = optim.lr_scheduler.StepLR(optimizer, step_size=3, gamma=0.5, last_epoch=2)
rate = float(scheduler.get_last_lr()[0])
print("observed at step 3:", rate)
print("expected at step 3: 0.5")
sys.exit(not math.isclose(rate, 0.5, rel_tol=1e-5))
