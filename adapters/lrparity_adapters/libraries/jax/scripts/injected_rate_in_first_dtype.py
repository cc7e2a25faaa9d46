"""A bfloat16 parameter in first place rounds an injected rate for all parameters."""

import sys

import jax.numpy as jnp
import optax

parameters = [jnp.ones((), jnp.bfloat16), jnp.ones((), jnp.float32)]
optimizer = optax.inject_hyperparams(optax.sgd)(optax.constant_schedule(0.502))
updates, _ = optimizer.update(parameters, optimizer.init(parameters))
observed, expected = -float(updates[1]), 0.502

print("observed for the float32 parameter:", round(observed, 6))
print("expected for the float32 parameter:", expected)
sys.exit(abs(observed - expected) > 1e-6)
