"""The plateau raises TypeError on a float64 value."""

import sys

import jax
import jax.numpy as jnp
import optax

jax.config.update("jax_enable_x64", True)
plateau, weight = optax.contrib.reduce_on_plateau(), jnp.ones(())
loss = jnp.float64(1.0)
try:
    observed = plateau.update(weight, plateau.init(weight), value=loss)[0].item()
except TypeError:
    observed = "TypeError"

print("observed", observed)
print("expected", 1.0)
sys.exit(observed != 1.0)
