"""A schedule for the weight decay stays at its first value."""

import sys

import jax.numpy as jnp
import optax

schedule = optax.linear_schedule(1.0, 0.0, 4)
optimizer = optax.add_decayed_weights(schedule)
weight, gradient = jnp.ones(()), jnp.zeros(())
state, observed = optimizer.init(weight), []
for _ in range(3):
    decay, state = optimizer.update(gradient, state, weight)
    observed.append(float(decay))
expected = [1.0, 0.75, 0.5]

print("observed", observed)
print("expected", expected)
sys.exit(observed != expected)
