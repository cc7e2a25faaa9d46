"""SequentialLR with a milestone of 0 starts the skipped scheduler, and keeps its factor."""

import math
import sys

import mindspore as ms
from mindspore.experimental import optim

optimizer = optim.SGD([ms.Parameter([0.0], name="weight")], lr=1.0)
first = optim.lr_scheduler.ConstantLR(optimizer, factor=0.1)
second = optim.lr_scheduler.ExponentialLR(optimizer, gamma=0.5)
scheduler = optim.lr_scheduler.SequentialLR(optimizer, [first, second], milestones=[0])
rate = float(scheduler.get_last_lr()[0])
print("observed at step 0:", rate)
print("expected at step 0: 1.0")
sys.exit(not math.isclose(rate, 1.0, rel_tol=1e-5))
