"""LazyAdam documents a Cell as its weight decay, and refuses one."""

import sys

import mindspore as ms

weight, decay = ms.Parameter([1.0], name="weight"), ms.nn.WarmUpLR(0.5, 4)
try:
    ms.nn.LazyAdam([weight], weight_decay=decay)
    observed = "an optimizer"
except TypeError as error:
    observed = f"TypeError: {error}"
print("observed", observed)
print("expected an optimizer")
sys.exit(observed != "an optimizer")
