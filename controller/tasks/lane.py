"""The shape of the lane ahead, from points along its middle.

The advice paper fits y as a cubic in x, which fails where the lane turns back on itself. Bearings
to points along the lane hold in a hairpin too, and good steering is nearly linear in them.
"""

import math
from cmath import phase
from itertools import pairwise

from .spec import Feature

LOOKAHEADS = (1.0, 2.0, 3.0)  # m along the lane
WIDEST = 3.0  # m to either side

LANE_FEATURES = (
    Feature("lane offset", "m", -WIDEST, WIDEST, flips=True),
    *(Feature(f"bearing at {s:g} m", "rad", -math.pi, math.pi, flips=True) for s in LOOKAHEADS),
)


def lane_shape(middle: list[complex]) -> list[float] | None:
    """The values of LANE_FEATURES, positive to the left; None if too little is seen.

    `middle` is in the lane's order, as x + iy in the robot's frame. Past its last point, the lane
    is taken to run straight on.
    """
    pieces = [(start, end - start) for start, end in pairwise(middle) if end != start]
    if not pieces:
        return None
    ranges = [abs(start) for start, _ in pieces]
    index = ranges.index(min(ranges))
    start, step = pieces[index]
    if index and (start * pieces[index - 1][1].conjugate()).real > 0:  # not yet reached
        index -= 1
        start, step = pieces[index]
    beside = start * step.conjugate() / abs(step)
    shape, along = [beside.imag], beside.real
    for lookahead in LOOKAHEADS:
        while along + abs(step) < lookahead and index + 1 < len(pieces):
            along, index = along + abs(step), index + 1
            start, step = pieces[index]
        shape.append(phase(start + step * (lookahead - along) / abs(step)))
    return shape
