"""The rates that one call gives its user, and what can be said of them. Nothing is run."""
