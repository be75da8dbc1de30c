"""Benchmarks: one module per subject, listed in `command.SUBJECTS`."""
