"""ReduceOnPlateau is the one scheduler whose get_lr() raises."""

import sys

from paddle.optimizer.lr import ReduceOnPlateau

scheduler = ReduceOnPlateau(1.0)
try:
    observed = repr(scheduler.get_lr())
except NotImplementedError as error:
    observed = type(error).__name__

print("observed:", observed)
print("expected: 1.0")
sys.exit(0 if observed == "1.0" else 1)
