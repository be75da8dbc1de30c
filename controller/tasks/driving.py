"""What the tasks of a wheeled base share: two actions, and the speeds among the features."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from ...drivers.interface import Body, Vector
from ..advice.operators import DRIVING_OPERATORS
from .lane import LANE_FEATURES, lane_shape
from .spec import Feature, TaskSpec
from .task import STANDING_SPEED, Site, Task

# The present speeds nearly equal the action, so at full weight they would drown out the rest.
SPEEDS_EMPHASIS = 0.3
LANE_SPEEDS_EMPHASIS = 0.07  # advice changes the speeds, and the lane should stay familiar
REACTION = 0.25  # s from seeing to steering, for a person


class DrivingTask(Task):
    speed_emphasis = turn_emphasis = SPEEDS_EMPHASIS

    def __init__(self, body: Body, site: Site, name: str, features: Iterable[Feature]) -> None:
        super().__init__(body, site)
        self.require(name, "speed", "turn", "pose")
        actions = self.action("speed", step=0.1), self.action("turn", step=0.2, flips=True)
        speeds = [
            Feature(each.name, each.unit, each.low, each.high, emphasis, each.flips)
            for each, emphasis in zip(
                actions, (self.speed_emphasis, self.turn_emphasis), strict=True
            )
        ]
        self.spec = TaskSpec(name, (*speeds, *features), actions, DRIVING_OPERATORS, mirror=True)
        self._speed, self._turn = body.slots["speed"].start, body.slots["turn"].start

    def with_speeds(self, sensors: Vector, features: Iterable[float]) -> Vector:
        return np.array([sensors[self._speed], sensors[self._turn], *features])

    def is_stuck(self, sensors: Vector) -> bool:
        return abs(float(sensors[self._speed])) < STANDING_SPEED


class LaneTask(DrivingTask):
    """Keeps to a lane, however it comes to know of it."""

    speed_emphasis = turn_emphasis = LANE_SPEEDS_EMPHASIS

    def __init__(self, body: Body, site: Site, name: str) -> None:
        super().__init__(body, site, name, LANE_FEATURES)
        self.spec = replace(self.spec, reaction=REACTION)

    def pace(self, action: Sequence[float]) -> float:
        """It knows only the lane ahead, so the policy never reverses. A teacher may."""
        return float(action[0] >= 0)

    def lane_observation(self, sensors: Vector, middle: list[complex]) -> Vector | None:
        lane = lane_shape(middle)
        return None if lane is None else self.with_speeds(sensors, lane)
