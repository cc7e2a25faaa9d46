"""The plateau accepts a factor that does not reduce the rate."""

import sys

import jax.numpy as jnp
import optax

try:
    plateau = optax.contrib.reduce_on_plateau(factor=10.0, patience=1)
except ValueError:
    print("refused")
    sys.exit(0)
weight = jnp.ones(())
state = plateau.init(weight)
for _ in range(2):
    scale, state = plateau.update(weight, state, value=1.0)

print("observed a scale of", float(scale))
print("expected a scale below 1, or a refusal")
sys.exit(float(scale) >= 1)
