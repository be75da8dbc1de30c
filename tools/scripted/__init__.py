"""Scripted people, with a person's limits, who demonstrate and coach in simulation."""
