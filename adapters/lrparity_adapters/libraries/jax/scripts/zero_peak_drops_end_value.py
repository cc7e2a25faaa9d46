"""warmup_cosine_decay_schedule ignores end_value when peak_value is 0."""

import sys

import optax

try:
    schedule = optax.warmup_cosine_decay_schedule(1.0, 0.0, 2, 6, end_value=0.5)
except ValueError as refusal:
    print("observed", repr(refusal))
    sys.exit(0)
observed = float(schedule(6))

print("observed", observed, "at the last step")
print("expected", 0.5)
sys.exit(abs(observed - 0.5) > 1e-6)
