"""Rprop moves a weight alike under two schedules that share only their first rate."""

import sys

import mindspore as ms


def trained(rates: list[float]) -> float:
    weight = ms.Parameter([0.0], name="weight")
    optimizer = ms.nn.Rprop([weight], learning_rate=rates)
    for _ in rates:
        optimizer((ms.Tensor([1.0]),))
    return float(weight)


constant, stopping = trained([1.0, 1.0, 1.0]), trained([1.0, 0.0, 0.0])
print("observed", stopping, "under the rates 1, 0, 0 and", constant, "under 1, 1, 1")
print("expected less of a move under the rates 1, 0, 0")
sys.exit(stopping == constant)
