"""Simulated worlds, each behind the driver interface."""
