"""SequentialLR built with last_epoch goes back to the rate of step 0."""

import math
import sys

import mindspore as ms
from mindspore.experimental import optim

optimizer = optim.SGD([ms.Parameter([0.0], name="weight")], lr=1.0)
first = optim.lr_scheduler.ExponentialLR(optimizer, gamma=0.5)
second = optim.lr_scheduler.ConstantLR(optimizer)
scheduler = optim.lr_scheduler.SequentialLR(optimizer, [first, second], [3], last_epoch=0)
rate = float(scheduler.get_last_lr()[0])
print("observed at step 1:", rate)
print("expected at step 1: 0.5")
sys.exit(not math.isclose(rate, 0.5, rel_tol=1e-5))
