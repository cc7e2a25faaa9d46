"""LearningRate refuses the step that MindSpore's optimizers pass to their schedule."""

import importlib.util
import sys
import types

import mindspore as ms

# Skip the packages' own __init__, which need Python 3.7 and Ascend.
(root,) = importlib.util.find_spec("mindelec").submodule_search_locations
for name in ("mindelec", "mindelec.common", "mindelec.architecture"):
    sys.modules[name] = types.ModuleType(name)
    sys.modules[name].__path__ = [f"{root}/{name.partition('.')[2]}"]
schedules = importlib.import_module("mindelec.common.lr_scheduler")

ms.set_context(mode=ms.GRAPH_MODE)
weight = ms.Parameter([0.0], name="weight")
optimizer = ms.nn.SGD([weight], schedules.LearningRate(0.5, 0.0, 0, 10, 1.0))
try:
    optimizer((ms.Tensor([1.0]),))
    observed = -float(weight)
except ValueError as error:
    observed = str(error).splitlines()[0]
print("observed", observed)
print("expected 0.5")
sys.exit(observed != 0.5)
