"""A skill: its runs and lessons, and the file that holds them."""
