"""CosineAnnealingWarmRestarts.step(epoch) passes a base to ops.Log, which takes none."""

import math
import sys

import mindspore as ms
from mindspore.experimental import optim

optimizer = optim.SGD([ms.Parameter([0.0], name="weight")], lr=1.0)
scheduler = optim.lr_scheduler.CosineAnnealingWarmRestarts(optimizer, T_0=2, T_mult=2)
expected = 1.0  # The second cycle starts at step 2.
observed: object
try:
    scheduler.step(2)
    observed = float(scheduler.get_last_lr()[0])
except TypeError as error:
    observed = error
print("observed", repr(observed))
print("expected", expected)
sys.exit(not (isinstance(observed, float) and math.isclose(observed, expected, rel_tol=1e-5)))
