"""A bad eta_min or last_epoch raises TypeError, where the documentation says ValueError."""

import sys

import mindspore as ms
from mindspore.experimental import optim

optimizer = optim.SGD([ms.Parameter([0.0], name="weight")], lr=1.0)
try:
    optim.lr_scheduler.CosineAnnealingWarmRestarts(optimizer, T_0=2, eta_min="0")
    observed = "no error"
except ValueError:
    observed = "an error that the handler catches"
except Exception as error:
    observed = f"a {type(error).__name__} that the handler misses"
print("observed", observed)
print("expected an error that the handler catches")
sys.exit(observed != "an error that the handler catches")
