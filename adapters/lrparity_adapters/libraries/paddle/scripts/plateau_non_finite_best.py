"""ReduceOnPlateau never sees an improvement after a first loss of NaN."""

import math
import sys

from paddle.optimizer.lr import ReduceOnPlateau

scheduler = ReduceOnPlateau(1.0, factor=0.5, patience=2)
for loss in (math.nan, 9.0, 8.0, 7.0):
    scheduler.step(loss)

print("observed after NaN and three falling losses:", scheduler())
print("expected after NaN and three falling losses: 1.0")
sys.exit(0 if scheduler() == 1.0 else 1)
