"""The model that drives, derived from lessons."""
