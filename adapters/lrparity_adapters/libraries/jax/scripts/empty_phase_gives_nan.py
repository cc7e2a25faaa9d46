"""A one-cycle schedule with a phase of no steps is NaN throughout."""

import sys

import optax

schedule = optax.cosine_onecycle_schedule(4, peak_value=1.0, pct_start=0.2)
observed = float(schedule(4))
expected = 1.0 / 25 / 1e4  # peak_value / div_factor / final_div_factor

print("observed at the end:", observed)
print("expected at the end:", expected)
sys.exit(not abs(observed - expected) < 1e-9)
