"""MultiStepLR accepts an integer gamma, for which it documents a TypeError."""

import sys

import mindspore as ms
from mindspore.experimental import optim

optimizer = optim.SGD([ms.Parameter([0.0], name="weight")], lr=1.0)
gamma = 2
try:
    optim.lr_scheduler.MultiStepLR(optimizer, milestones=[2], gamma=gamma)
    observed = "accepted"
except TypeError:
    observed = "TypeError"
print("observed", observed)
print("expected TypeError")
sys.exit(observed != "TypeError")
