"""Bodies: the driver interface, real robots and simulated worlds."""
