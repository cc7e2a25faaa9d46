"""With t_mult below 1 the cycles have a finite sum, and past it the cosine policy returns NaN."""

import sys

import numpy as np
from caffe2.python import core, workspace

arguments = {"base_lr": 1.0, "policy": "cosine", "period": 4, "t_mult": 0.5}
op = core.CreateOperator("LearningRate", "iter", "lr", **arguments)
workspace.FeedBlob("iter", np.array([8], dtype=np.int64))
rate: "float | None"
try:
    workspace.RunOperatorOnce(op)
    rate = float(workspace.FetchBlob("lr"))
except RuntimeError:
    rate = None
print("observed at iteration 8:", "an error" if rate is None else rate)
print("expected at iteration 8: a finite rate, or an error")
sys.exit(rate is not None and not np.isfinite(rate))
