"""Tasks: what a robot observes, what it does, and when a run is over."""
