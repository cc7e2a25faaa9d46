"""NaturalExpDecay and InverseTimeDecay document a default for gamma, but require it."""

import sys

from paddle.optimizer.lr import InverseTimeDecay, NaturalExpDecay

observed = []
for scheduler in NaturalExpDecay, InverseTimeDecay:
    try:
        observed.append(scheduler(0.5).gamma)
    except TypeError as error:
        observed.append(type(error).__name__)

print("observed gammas:", observed)
print("expected gammas: [0.1, 0.1]")
sys.exit(observed != [0.1, 0.1])
