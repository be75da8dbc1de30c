"""A simulated two-wheeled base on open ground, whose odometry drifts."""

from math import sqrt
from random import Random

import numpy as np

from ..ground import TICK, Pose, approach, arc, clip, ground_body
from ..interface import Placement, Reading, Simulator, Vector
from .track import Track

WHEEL_GAP = 0.54  # m
WHEEL_BIAS = 0.001  # spread of each wheel's true size, as a share of the nominal one
SLIP = 0.002  # spread, in m, of a wheel's slip over a metre


def placed_pose(placement: Placement) -> Pose:
    """The origin, or a place on the placement's own track."""
    if not 0.0 <= placement.along < 1.0:
        raise ValueError(f"a placement must be from 0 to under 1, not {placement.along!r}")
    if placement.track is None:
        return Pose()
    track = Track(placement.track, placement.closed)
    along = placement.along * track.length
    x, y = track.position(along).tolist()
    return Pose(x, y, float(track.heading(along)))


class Plane(Simulator):
    """The wheels do as they are told; the ground sees their bias and slip, and odometry does not.

    `drift` scales both. Placing the base is like carrying it to a known mark: odometry then agrees
    with the truth again.
    """

    body = ground_body("plane", speed=3.5, turn=2.0)

    def __init__(self, seed: int = 0, drift: float = 1.0) -> None:
        self._random = Random(seed)
        self._slip = drift * SLIP
        self._sizes = [self._random.gauss(1.0, drift * WHEEL_BIAS) for _ in range(2)]
        self._reading = Reading(np.zeros(self.body.width), [])
        self.rolled = self.turned = 0.0  # m and rad, as the wheels count them
        self.place(Placement())

    @property
    def truth(self) -> tuple[float, float, float, float, float]:
        """The true x, y, heading, speed and turn rate."""
        return *self._pose.values, *self._true_rates

    def place(self, placement: Placement) -> None:
        self._pose = placed_pose(placement)
        self._odometry = Pose(*self._pose.values)
        self.speed = self.turn = 0.0  # as the wheels measure them
        self._true_rates = (0.0, 0.0)

    def scenery(self) -> dict[str, Vector]:
        return {}

    def sense(self, now: float) -> Reading:
        self._reading.values[:] = self.speed, self.turn, *self._odometry.values
        self._reading.stamps = [now] * 3
        return self._reading

    def command(self, values: Vector, now: float) -> None:
        speed, turn = (
            clip(value, actuator.low, actuator.high)
            for value, actuator in zip(values.tolist(), self.body.actuators, strict=True)
        )
        self.advance(speed, turn, TICK)

    def halt(self) -> None:
        """Nothing is under way between commands."""

    def advance(self, speed: float, turn: float, dt: float) -> None:
        """Let `dt` seconds pass with the wheels making for these rates."""
        self.speed = approach(self.speed, speed, self.body.actuators[0].max_change * dt)
        self.turn = approach(self.turn, turn, self.body.actuators[1].max_change * dt)
        distance, angle = self.speed * dt, self.turn * dt
        self.rolled += distance
        self.turned += angle
        self._odometry.advance(arc(distance, angle), angle)

        wheels = distance - angle * WHEEL_GAP / 2, distance + angle * WHEEL_GAP / 2
        left, right = (
            self._random.gauss(wheel * size, self._slip * sqrt(abs(wheel)))
            for wheel, size in zip(wheels, self._sizes, strict=True)
        )
        distance, angle = (left + right) / 2, (right - left) / WHEEL_GAP
        self._pose.advance(arc(distance, angle), angle)
        self._true_rates = distance / dt, angle / dt
