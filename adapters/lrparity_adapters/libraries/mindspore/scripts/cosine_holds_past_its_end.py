"""nn.CosineDecayLR holds min_lr past decay_steps, where its documented formula climbs back."""

import math
import sys

import mindspore as ms

schedule = ms.nn.CosineDecayLR(min_lr=0.0, max_lr=1.0, decay_steps=4)
rate = float(schedule(ms.Tensor(8, ms.int32)))
# The formula gives 0.5 * (1 + cos(8 / 4 * pi)).
print("observed at step 8:", rate)
print("expected at step 8: 1.0")
sys.exit(not math.isclose(rate, 1.0, rel_tol=1e-5))
