"""With a cycled beta1, Adam is compiled anew at each step, even with a tensor rate."""

import torch
from torch._dynamo.testing import CompileCounterWithBackend
from torch.optim.lr_scheduler import CyclicLR

weight = torch.zeros(1)
weight.grad = torch.ones(1)
optimizer = torch.optim.Adam([weight], lr=torch.tensor(1.0))
scheduler = CyclicLR(optimizer, 0.1, 1.0, step_size_up=10)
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
