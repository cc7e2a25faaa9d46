"""Standalone scripts that show a fault with the framework alone."""
