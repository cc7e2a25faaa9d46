"""The manual lists a policy named cyclic, which the operator knows only as cyclical."""

import sys

import numpy as np
from caffe2.python import core, workspace

manual = workspace.C.OpSchema.get("LearningRate").doc
policy = "cyclic" if "`cyclic`" in manual else "cyclical"
op = core.CreateOperator(
    "LearningRate", "iter", "lr", base_lr=0.5, policy=policy, max_lr=1.0, stepsize=2
)
workspace.FeedBlob("iter", np.array([0], dtype=np.int64))
try:
    workspace.RunOperatorOnce(op)
    observed = str(workspace.FetchBlob("lr"))
except RuntimeError:
    observed = f"RuntimeError for the policy {policy}"
print("observed", observed)
print("expected 0.5")
sys.exit(observed != "0.5")
