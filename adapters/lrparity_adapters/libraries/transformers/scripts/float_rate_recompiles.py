"""A compiled SGD update is compiled anew for each float rate that the schedule sets."""

import sys

import torch
from torch._dynamo.testing import CompileCounterWithBackend
from transformers import get_linear_schedule_with_warmup

weight = torch.zeros(1)
weight.grad = torch.ones(1)
optimizer = torch.optim.SGD([weight], lr=1.0)
scheduler = get_linear_schedule_with_warmup(optimizer, 0, 8)
compiler = CompileCounterWithBackend("aot_eager")
update = torch.compile(lambda: (optimizer.step(), scheduler.step()), backend=compiler)
for _ in range(6):
    before = compiler.frame_count
    update()
observed = compiler.frame_count - before
print(f"observed: {observed} new graph(s) for the sixth update")
print("expected: none")
sys.exit(observed != 0)
