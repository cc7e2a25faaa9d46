"""What `show`, `scan` and `findings` say of the schedules that people use. Nothing is run."""
