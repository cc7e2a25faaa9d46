"""LinearLR built with last_epoch resumes at the wrong rate."""

import math
import sys

from paddle.optimizer.lr import LinearLR

scheduler = LinearLR(1.0, total_steps=4, start_factor=0.25, last_epoch=0)
observed, expected = scheduler(), 0.25 + 0.75 / 4

print("observed at epoch 1:", observed)
print("expected at epoch 1:", expected)
sys.exit(0 if math.isclose(observed, expected) else 1)
