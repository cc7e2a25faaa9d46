"""join_schedules and sgdr_schedule accept an empty list, then fail at the first update."""

import sys

import optax

print("expected a rate, or a ValueError when the schedule is built")
try:
    schedule = optax.sgdr_schedule([])
except ValueError as refusal:
    print("observed", repr(refusal))
    sys.exit(0)
try:
    print("observed", schedule(0))
except IndexError as error:
    print("observed", repr(error), "at step 0")
    sys.exit(1)
