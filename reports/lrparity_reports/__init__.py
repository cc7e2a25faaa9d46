"""Run files, and all that is made from them. Internal."""
