"""A cross-framework conformance suite for learning-rate schedules."""
