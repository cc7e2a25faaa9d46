"""A compiled Adam update is compiled anew for each new float rate."""

import torch
from torch._dynamo.testing import CompileCounterWithBackend
from torch.optim.lr_scheduler import ExponentialLR

weight = torch.zeros(1)
weight.grad = torch.ones(1)
optimizer = torch.optim.Adam([weight], lr=1.0)
scheduler = ExponentialLR(optimizer, 0.5)
compiler = CompileCounterWithBackend("aot_eager")
update = torch.compile(lambda: (optimizer.step(), scheduler.step()), backend=compiler)
counts = []
for _ in range(6):
    update()
    counts.append(compiler.frame_count)
observed, expected = counts[-1] - counts[2], 0
print("observed", observed, "compilations in steps 3 to 5")
print("expected", expected)
raise SystemExit(int(observed != expected))
