"""CosineAnnealingWarmRestarts built with last_epoch counts at most one earlier restart."""

import math
import sys

from paddle.optimizer.lr import CosineAnnealingWarmRestarts

# The cycles are 2, 4 and 8 epochs long, so epoch 6 starts the third.
scheduler = CosineAnnealingWarmRestarts(1.0, T_0=2, T_mult=2, last_epoch=5)
observed, expected = scheduler(), 1.0

print("observed at epoch 6:", observed)
print("expected at epoch 6:", expected)
sys.exit(0 if math.isclose(observed, expected) else 1)
