"""Simple tracks whose geometry is known exactly."""

import numpy as np

from pacenote.drivers.sim.track import Track


def circle_points(radius=5.0, count=80):
    """Anticlockwise, from the x axis."""
    angles = np.linspace(0, 2 * np.pi, count, endpoint=False)
    return radius * np.column_stack([np.cos(angles), np.sin(angles)])


def straight(length=200.0):
    return Track([[0, 0], [length, 0]], closed=False)
