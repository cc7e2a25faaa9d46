"""The alter policy runs without its required periods, and the rate is then always 0."""

import sys

import numpy as np
from caffe2.python import core, workspace

arguments = {"base_lr": 1.0, "policy": "alter"}
op = core.CreateOperator("LearningRate", "iter", "lr", **arguments)
workspace.FeedBlob("iter", np.array([0], dtype=np.int64))
rate: "float | None"
try:
    workspace.RunOperatorOnce(op)
    rate = float(workspace.FetchBlob("lr"))
except RuntimeError:
    rate = None
print("observed at iteration 0:", "an error" if rate is None else rate)
print("expected at iteration 0: 1.0, or an error for a missing period")
sys.exit(rate not in (None, 1.0))
