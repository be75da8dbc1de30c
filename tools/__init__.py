"""All that a person runs."""
