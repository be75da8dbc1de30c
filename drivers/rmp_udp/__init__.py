"""Segway RMP 210, 220 and 440 with stock (CCU) firmware, over UDP."""
