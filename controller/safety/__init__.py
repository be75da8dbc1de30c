"""Who may drive, and within what limits. No I/O."""
