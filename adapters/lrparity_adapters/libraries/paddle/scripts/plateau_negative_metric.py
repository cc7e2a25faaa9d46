"""ReduceOnPlateau with a relative threshold takes a flat negative loss for an improving one."""

import sys

from paddle.optimizer.lr import ReduceOnPlateau

scheduler = ReduceOnPlateau(1.0, factor=0.5, patience=2)
for _ in range(4):
    scheduler.step(-1.0)

print("observed after four losses of -1:", scheduler())
print("expected, as after four losses of 1: 0.5")
sys.exit(0 if scheduler() == 0.5 else 1)
