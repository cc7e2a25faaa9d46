"""After one infinite gradient, apply_if_finite inside MultiSteps never updates again."""

import sys

import jax.numpy as jnp
import optax

guarded = optax.apply_if_finite(optax.sgd(optax.exponential_decay(1.0, 1, 0.5)), 100)
optimizer = optax.MultiSteps(guarded, every_k_schedule=2)
state, moves = optimizer.init(jnp.zeros(())), []
for gradient in (1.0, 1.0, jnp.inf, 1.0, 1.0, 1.0, 1.0, 1.0):
    update, state = optimizer.update(jnp.float32(gradient), state)
    moves.append(abs(float(update)))
observed, expected = [move for move in moves if move], [1.0, 0.5, 0.25]

print("observed updates at the rates", observed, "and gathered gradients of", state.acc_grads)
print("expected updates at the rates", expected)
sys.exit(observed != expected)
