"""nn.NaturalExpDecayLR never divides the step by decay_steps, as its formula says it does."""

import math
import sys

import mindspore as ms

schedule = ms.nn.NaturalExpDecayLR(learning_rate=0.1, decay_rate=0.5, decay_steps=4)
observed = float(schedule(ms.Tensor(1, ms.int32)))
expected = 0.1 * math.exp(-0.5 * 1 / 4)
print("observed at step 1:", observed)
print("expected at step 1:", expected)
sys.exit(not math.isclose(observed, expected, rel_tol=1e-5))
