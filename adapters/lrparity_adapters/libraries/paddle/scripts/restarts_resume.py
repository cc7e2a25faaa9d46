"""CosineAnnealingWarmRestarts leaves T_cur and T_i out of its state, so a resume starts over."""

import math
import sys

from paddle.optimizer.lr import CosineAnnealingWarmRestarts

saved = CosineAnnealingWarmRestarts(1.0, T_0=4)
saved.step()
resumed = CosineAnnealingWarmRestarts(1.0, T_0=4)
resumed.set_state_dict(saved.state_dict())
resumed.step()
observed, expected = resumed(), (1 + math.cos(math.pi * 2 / 4)) / 2

print("observed at epoch 2:", observed)
print("expected at epoch 2:", expected)
sys.exit(0 if math.isclose(observed, expected) else 1)
