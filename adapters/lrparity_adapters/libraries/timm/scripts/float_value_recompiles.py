"""A compiled SGD update is compiled anew for each float rate that the scheduler sets."""

import importlib.util
import sys

import torch
from torch._dynamo.testing import CompileCounterWithBackend

if spec := importlib.util.find_spec("timm"):  # skip timm's __init__, which needs torchvision
    sys.modules["timm"] = importlib.util.module_from_spec(spec)
schedulers = importlib.import_module("timm.scheduler")

weight = torch.zeros(1)
weight.grad = torch.ones(1)
optimizer = torch.optim.SGD([weight], lr=1.0)
scheduler = schedulers.StepLRScheduler(optimizer, decay_t=1, decay_rate=0.5)
compiler = CompileCounterWithBackend("aot_eager")
update = torch.compile(lambda t: (optimizer.step(), scheduler.step(t + 1)), backend=compiler)
for epoch in range(6):
    before = compiler.frame_count
    update(epoch)
observed = compiler.frame_count - before
print(f"observed: {observed} new graph(s) for the sixth update")
print("expected: none")
sys.exit(observed != 0)
