"""Decides whether rates follow a schedule, and says how they differ if not."""
