"""The link between robot and laptop. Only `server` and `keys` do any I/O."""
