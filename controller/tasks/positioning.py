"""Drive to a goal pose, and come to rest there."""

import math
from dataclasses import replace

from ...drivers.ground import Pose
from ...drivers.interface import Body, Vector
from ..advice.operators import WAS_THE_GOAL
from .driving import DrivingTask
from .locator import Locator, seen_from
from .spec import Feature
from .task import STANDING_SPEED, Site

TOLERANCE = 0.1  # m and rad, within which the robot should truly come to rest
# It has arrived a little inside that, which leaves room for braking and for odometry's drift.
NEAR = ALIGNED = 0.06
SLOW = 0.2  # m/s and rad/s, from which a base stops within a centimetre or so
FAR = 5.0  # m; a goal beyond this looks the same at any distance
TURNING = 0.1  # rad/s

_REACH = math.sqrt(FAR)
FEATURES = (
    Feature("goal ahead", "sqrt m", -_REACH, _REACH),
    Feature("goal to the left", "sqrt m", -_REACH, _REACH, flips=True),
    Feature("goal's heading", "rad", -math.pi, math.pi, flips=True),
)


def goal_features(goal: Pose) -> tuple[float, float, float]:
    """Of a goal in the robot's frame. The root of the distance magnifies the last centimetres."""
    distance = abs(goal.position)
    place = goal.position * math.sqrt(min(distance, FAR)) / (distance or 1.0)
    return place.real, place.imag, goal.heading


class PositioningTask(DrivingTask):
    def __init__(self, body: Body, site: Site) -> None:
        super().__init__(body, site, "positioning", FEATURES)
        self.spec = replace(self.spec, operators=(*self.spec.operators, WAS_THE_GOAL))
        self.locator = self._locator = Locator(body, ("goal",), site.max_distance)

    def observe(self, sensors: Vector) -> Vector | None:
        goal = self._goal()
        return goal and self.with_speeds(sensors, goal_features(goal))

    def is_stuck(self, sensors: Vector) -> bool:
        speed, turn = abs(self.with_speeds(sensors, ())).tolist()
        return speed < STANDING_SPEED / 2 and turn < TURNING / 2

    def has_arrived(self, sensors: Vector) -> bool:
        goal = self._goal()
        there = goal is not None and abs(goal.position) <= NEAR and abs(goal.heading) <= ALIGNED
        return there and bool(abs(self.with_speeds(sensors, ())).max() <= SLOW)

    def _goal(self) -> Pose | None:
        goal = self._locator.marks.get("goal")
        return goal and seen_from(self._locator.pose, goal)
