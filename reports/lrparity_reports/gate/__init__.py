"""The release gate: which runs to compare, what to let through, and how to say it."""
