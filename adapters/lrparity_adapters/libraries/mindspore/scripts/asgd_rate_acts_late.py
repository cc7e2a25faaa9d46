"""ASGD applies the first rate twice, and each later one an update late."""

import sys

import mindspore as ms

weight, rates = ms.Parameter([0.0], name="weight"), [8.0, 4.0, 2.0, 1.0]
optimizer, applied = ms.nn.ASGD([weight], learning_rate=rates, lambd=0.0), []
for _ in rates:
    before = float(weight)
    optimizer((ms.Tensor([1.0]),))
    applied.append(before - float(weight))
print("observed from the second update on:", applied[1:])
print("expected from the second update on:", rates[1:])
sys.exit(applied[1:] != rates[1:])
