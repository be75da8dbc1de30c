"""The shape of the lane ahead, from points along its middle."""

import math

import numpy as np
from numpy.typing import NDArray

LOOKAHEADS = (0.0, 0.8, 1.6, 2.4)  # m
REACH = 3.0  # m to either side
BEHIND = 1.0  # m; older points would bend the curve to fit where the robot has been
STEEPEST = math.radians(68)  # past this the lane is no longer a function of x
FEWEST = 3

_STEEPEST_SLOPE = math.tan(STEEPEST)
_DAMPING = np.diag([1e-6, 1e-6, 0.01, 0.05])
_EXPONENTS = np.arange(4)
_AT_LOOKAHEADS = np.array(LOOKAHEADS)[:, None] ** _EXPONENTS


def lane_offsets(middle: list[complex]) -> NDArray[np.float64] | None:
    """How far left the lane lies at each lookahead, by a cubic; None if too little is seen.

    `middle` is in the lane's order, as x + iy in the robot's frame.
    """
    points = np.array(_plain_stretch(middle))
    if len(points) < FEWEST:
        return None
    powers = points.real[:, None] ** _EXPONENTS
    cubic = np.linalg.solve(powers.T @ powers + _DAMPING, points.imag @ powers)
    return np.minimum(np.maximum(_AT_LOOKAHEADS @ cubic, -REACH), REACH)


def _plain_stretch(middle: list[complex]) -> list[complex]:
    """The points around the robot, up to where the lane turns too far from its heading."""
    if len(middle) < FEWEST:
        return []
    ranges = [abs(point) for point in middle]
    first = last = ranges.index(min(ranges))
    while last + 1 < len(middle) and (
        last - first + 1 < FEWEST or _runs_forward(middle[last + 1] - middle[last])
    ):
        last += 1
    while (
        first > 0
        and middle[first - 1].real > -BEHIND
        and _runs_forward(middle[first] - middle[first - 1])
    ):
        first -= 1
    return middle[first : last + 1]


def _runs_forward(step: complex) -> bool:
    return abs(step.imag) < step.real * _STEEPEST_SLOPE
