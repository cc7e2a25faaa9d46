"""nn.WarmUpLR accepts learning_rate=0, for which it documents a ValueError."""

import sys

import mindspore as ms

rate = 0.0
try:
    ms.nn.WarmUpLR(learning_rate=rate, warmup_steps=4)
    observed = "accepted"
except ValueError:
    observed = "ValueError"
print("observed", observed)
print("expected ValueError")
sys.exit(observed != "ValueError")
