"""The cyclical policy divides by base_lr, so a cycle that starts from 0 is NaN throughout."""

import sys

import numpy as np
from caffe2.python import core, workspace

arguments = {"base_lr": 0.0, "policy": "cyclical", "max_lr": 1.0, "stepsize": 2}
op = core.CreateOperator("LearningRate", "iter", "lr", **arguments)
workspace.FeedBlob("iter", np.array([0], dtype=np.int64))
rate: "float | None"
try:
    workspace.RunOperatorOnce(op)
    rate = float(workspace.FetchBlob("lr"))
except RuntimeError:
    rate = None
print("observed at iteration 0:", "an error" if rate is None else rate)
print("expected at iteration 0: a finite rate, or an error")
sys.exit(rate is not None and not np.isfinite(rate))
