"""Runs under a framework's own interpreter, Python 3.9 or later, with its standard library."""
