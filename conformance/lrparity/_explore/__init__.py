"""A random search for divergences. It is apart from `run`, which stays deterministic."""
