"""The shape of the lane ahead, from points along its middle.

The advice paper fits y as a cubic in x, which fails where the lane turns back on itself. Bearings
to points along the lane hold in a hairpin too, and good steering is nearly linear in them.
"""

import math
from cmath import phase, rect
from itertools import pairwise

import numpy as np

from ...drivers.interface import Vector
from .spec import Feature

LOOKAHEADS = (1.0, 2.0, 3.0)  # m along the lane
WIDEST = 3.0  # m to either side
SAME_POINT = 0.15  # m
UNSEEN_FOR = 1.0  # m that a remembered lane serves for, with nothing in sight

LANE_FEATURES = (
    Feature("lane offset", "m", -WIDEST, WIDEST, flips=True),
    *(Feature(f"bearing at {s:g} m", "rad", -math.pi, math.pi, flips=True) for s in LOOKAHEADS),
)


def midpoints(borders: Vector) -> np.ndarray:
    """As x + iy, from one reading of left x, y, right x, y for each pair, or from rows of them."""
    points = np.ascontiguousarray(borders).view(np.complex128)
    return (points[..., ::2] + points[..., 1::2]) * 0.5


def seen_points(borders: Vector) -> Vector:
    """One reading's points as rows of x, y, less those that are missing."""
    points = borders.reshape(-1, 2)
    return points[np.isfinite(points[:, 0])]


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


class LaneMemory:
    """Keeps the lane ahead by odometry when it drops out of sight.

    In a tight bend the inner border is beside the robot, and a slow robot's sensor forgets it.
    """

    def __init__(self) -> None:
        self._lane: list[complex] = []
        self._place, self._facing = 0j, 1 + 0j  # the frame that it is in
        self._unseen = 0.0  # m driven

    def complete(self, middle: list[complex], x: float, y: float, heading: float) -> list[complex]:
        """The points that are seen from this pose, and then those beyond them that once were."""
        place, facing = complex(x, y), rect(1.0, heading)
        turn, shift = self._facing / facing, (self._place - place) / facing
        self._unseen = 0.0 if middle else self._unseen + abs(shift)
        beyond: list[complex] = []
        for point in reversed(self._lane):
            point = point * turn + shift
            if middle and abs(point - middle[-1]) < SAME_POINT:
                break
            beyond.append(point)
        else:
            if middle or self._unseen > UNSEEN_FOR:  # it is another lane, or too old
                beyond = []
        self._lane, self._place, self._facing = middle + beyond[::-1], place, facing
        return self._lane
