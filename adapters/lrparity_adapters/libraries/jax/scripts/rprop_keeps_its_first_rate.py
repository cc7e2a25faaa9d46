"""rprop goes on at its first step size, whatever rate is injected later."""

import sys

import jax.numpy as jnp
import optax

schedule = optax.piecewise_constant_schedule(1.0, {1: 0.0})
optimizer = optax.inject_hyperparams(optax.rprop)(schedule)
state = optimizer.init(jnp.zeros(()))
for _ in range(4):
    update, state = optimizer.update(jnp.ones(()), state)

print("observed an update of", float(update), "at a rate of", float(schedule(3)))
print("expected an update of", 0.0)
sys.exit(float(update) != 0)
