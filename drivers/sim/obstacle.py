"""The simulated two-wheeled base, with a round pillar in its way."""

from cmath import rect
from dataclasses import replace
from math import tau

import numpy as np

from ..ground import TICK
from ..interface import Reading, Sensor, Vector
from .plane import Plane
from .track import as_rows

PILLAR_RADIUS, ROBOT_RADIUS = 0.5, 0.3  # m
RANGE_NOISE = 0.02  # m


class ObstacleWorld(Plane):
    """Set `pillar` (x + iy) to move it."""

    body = replace(Plane.body, sensors=(*Plane.body.sensors, Sensor("obstacle", "m", TICK, size=2)))
    pillar = 2.5 + 0j

    def scenery(self) -> dict[str, Vector]:
        rim = [self.pillar + rect(PILLAR_RADIUS, step * tau / 32) for step in range(33)]
        return {"pillar": as_rows(np.array(rim))}

    def sense(self, now: float) -> Reading:
        seen = self._pose.local(self.pillar)
        ahead, left = (self._random.gauss(each, RANGE_NOISE) for each in (seen.real, seen.imag))
        self._reading.values[:] = self.speed, self.turn, *self._odometry.values, ahead, left
        self._reading.stamps = [now] * len(self.body.sensors)
        return self._reading
