"""CosineAnnealingWarmRestarts rebuilt with last_epoch forgets all restarts but one."""

import math
import sys

import mindspore as ms
from mindspore.experimental import optim

optimizer = optim.SGD([ms.Parameter([0.0], name="weight")], lr=1.0)
optimizer.param_groups[0]["initial_lr"] = 1.0  # Resuming with last_epoch requires it.
scheduler = optim.lr_scheduler.CosineAnnealingWarmRestarts(optimizer, T_0=3, last_epoch=5)
rate = float(scheduler.get_last_lr()[0])
print("observed at step 6, where a cycle starts:", rate)
print("expected at step 6, where a cycle starts: 1.0")
sys.exit(not math.isclose(rate, 1.0, rel_tol=1e-5))
