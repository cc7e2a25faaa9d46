"""With update_decay_steps, nn.PolynomialDecayLR does not stop the step as its formula does."""

import math
import sys

import mindspore as ms

schedule = ms.nn.PolynomialDecayLR(1.0, 0.0, decay_steps=4, power=1.0, update_decay_steps=True)
rate = float(schedule(ms.Tensor(5, ms.int32)))
# The formula gives 1 - min(5, 4) / (4 * ceil(5 / 4)).
print("observed at step 5:", rate)
print("expected at step 5: 0.5")
sys.exit(not math.isclose(rate, 0.5, rel_tol=1e-5))
