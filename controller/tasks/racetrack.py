"""Drive along a lane of which the robot sees only border points (Argall et al., section 5)."""

import numpy as np

from ...drivers.interface import Body, Vector
from ..advice.operators import DRIVING_OPERATORS
from .lane import LOOKAHEADS, REACH, lane_offsets
from .spec import Feature, TaskSpec
from .task import STANDING_SPEED, Task

# The present speeds nearly equal the action, so at full weight they would drown out the lane.
SPEEDS_EMPHASIS = 0.3


class RacetrackTask(Task):
    blindness = "cannot see the track"

    def __init__(self, body: Body) -> None:
        super().__init__(body)
        self.require("racetrack", "speed", "turn", "pose", "borders")
        actions = self.action("speed", step=0.1), self.action("turn", step=0.2, flips=True)
        speeds = [Feature(a.name, a.unit, a.low, a.high, SPEEDS_EMPHASIS, a.flips) for a in actions]
        lane = [Feature(f"lane at {x:g} m", "m", -REACH, REACH, flips=True) for x in LOOKAHEADS]
        self.spec = TaskSpec("racetrack", (*speeds, *lane), actions, DRIVING_OPERATORS, mirror=True)
        self._speed, self._turn = body.slots["speed"].start, body.slots["turn"].start
        self._borders, self._progress = body.slots["borders"], body.slots.get("progress")

    def observe(self, sensors: Vector) -> Vector | None:
        borders = sensors[self._borders].view(np.complex128)
        middle = ((borders[::2] + borders[1::2]) * 0.5).tolist()
        lane = lane_offsets([point for point in middle if point == point])  # NaN: not seen
        if lane is None:
            return None
        return np.array([sensors[self._speed], sensors[self._turn], *lane.tolist()])

    def scan(self, sensors: Vector) -> Vector:
        points = sensors[self._borders].reshape(-1, 2)
        return points[np.isfinite(points[:, 0])]

    def laps(self, sensors: Vector) -> float | None:
        return None if self._progress is None else float(sensors[self._progress.start])

    def is_stuck(self, sensors: Vector) -> bool:
        return abs(float(sensors[self._speed])) < STANDING_SPEED
