"""Past max_iter, the poly policy returns NaN or a negative rate."""

import sys

import numpy as np
from caffe2.python import core, workspace

arguments = {"base_lr": 1.0, "policy": "poly", "max_iter": 10, "power": 0.5}
op = core.CreateOperator("LearningRate", "iter", "lr", **arguments)
workspace.FeedBlob("iter", np.array([11], dtype=np.int64))
rate: "float | None"
try:
    workspace.RunOperatorOnce(op)
    rate = float(workspace.FetchBlob("lr"))
except RuntimeError:
    rate = None
print("observed at iteration 11:", "an error" if rate is None else rate)
print("expected at iteration 11: a rate from 0 to 1, or an error")
sys.exit(rate is not None and not 0 <= rate <= 1)
