"""Stands in for the script of the fake framework's finding."""
