"""CosineAnnealingDecay built with last_epoch resumes at the wrong rate."""

import math
import sys

from paddle.optimizer.lr import CosineAnnealingDecay

scheduler = CosineAnnealingDecay(1.0, T_max=4, last_epoch=1)
observed, expected = scheduler(), (1 + math.cos(math.pi * 2 / 4)) / 2

print("observed at epoch 2:", observed)
print("expected at epoch 2:", expected)
sys.exit(0 if math.isclose(observed, expected) else 1)
