"""After another scheduler, CyclicLR starts at that one's initial rate and not at base_lr."""

import math
import sys

import mindspore as ms
from mindspore.experimental import optim

optimizer = optim.SGD([ms.Parameter([0.0], name="weight")], lr=1.0)
optim.lr_scheduler.CyclicLR(optimizer, base_lr=0.2, max_lr=1.0, step_size_up=2)
scheduler = optim.lr_scheduler.CyclicLR(optimizer, base_lr=0.1, max_lr=1.0, step_size_up=2)
rate = float(scheduler.get_last_lr()[0])
print("observed", rate)
print("expected 0.1")
sys.exit(not math.isclose(rate, 0.1, rel_tol=1e-5))
