"""StepLR accepts step_size=0, and divides by it at the first step."""

import torch
from torch.optim.lr_scheduler import StepLR

optimizer = torch.optim.SGD([torch.zeros(1)], lr=1.0)
observed = "no such error"
try:
    scheduler = StepLR(optimizer, step_size=0)
    optimizer.step()
    scheduler.step()
except ValueError as refusal:
    print("refused:", refusal)
except ZeroDivisionError as error:
    observed = f"ZeroDivisionError: {error}"
print("observed", observed)
print("expected a rate, or ValueError at construction")
raise SystemExit(int(observed.startswith("ZeroDivisionError")))
