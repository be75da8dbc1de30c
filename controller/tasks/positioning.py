"""Drive to a goal pose, and come to rest there."""

import math
from cmath import phase
from dataclasses import replace

from ...drivers.ground import Pose, clip
from ...drivers.interface import Body, Vector
from ..advice.operators import WAS_THE_GOAL
from .driving import REACTION, DrivingTask
from .locator import Locator
from .spec import Feature, TaskSpec
from .task import STANDING_SPEED, Site

TOLERANCE = 0.1  # m and rad, within which the robot should truly come to rest
# It has arrived a little inside that, which leaves room for odometry's drift.
NEAR = ALIGNED = 0.06
ON_THE_SPOT = 0.05  # m within which only the heading is left to put right
CLOSE = 0.5  # m
FACING = math.cos(math.radians(60))
SLOW = 0.5  # m/s and rad/s, from which the place where it will come to rest can be foreseen
TURNING = 0.1  # rad/s
FAR = 5.0  # m; a goal beyond this looks the same at any distance
ABEAM = math.pi / 2  # likewise for angles: further round, the thing to do is still to turn

FEATURES = (
    Feature("goal distance", "sqrt m", 0.0, math.sqrt(FAR)),
    Feature("goal bearing", "rad", -ABEAM, ABEAM, flips=True),
    Feature("goal twist", "rad", -ABEAM, ABEAM, flips=True),
    Feature("on the spot", "", 0.0, 1.0),
)


def goal_features(goal: Pose) -> tuple[float, ...]:
    """Of a goal in the robot's frame, in the polar form in which good steering is nearly linear.

    The root of the distance magnifies the last centimetres. The twist is the goal's heading less
    its bearing. On the spot a bearing means nothing, so the goal's heading takes its place.
    """
    if abs(goal.position) <= ON_THE_SPOT:
        return 0.0, clip(goal.heading, -ABEAM, ABEAM), 0.0, 1.0
    bearing = phase(goal.position)
    twist = math.remainder(goal.heading - bearing, math.tau)
    distance = math.sqrt(min(abs(goal.position), FAR))
    return distance, clip(bearing, -ABEAM, ABEAM), clip(twist, -ABEAM, ABEAM), 0.0


def held_on(goal: Pose | None, task: TaskSpec, action: list[float]) -> list[float]:
    """Close to the goal, the policy may roll only toward it, and on the spot not at all.

    Otherwise "faster" makes it circle the goal, or creep through it.
    """
    if goal is None or (distance := abs(goal.position)) > CLOSE:
        return action
    toward = goal.position.real / distance if distance > ON_THE_SPOT else 0.0
    return [
        0.0 if each.name == "speed" and toward * math.copysign(1, value) < FACING else value
        for each, value in zip(task.actions, action, strict=True)
    ]


def stands_still(speed: float, turn: float) -> bool:
    """Creeping up to a goal, or turning on the spot, is not standing still."""
    return abs(speed) < STANDING_SPEED / 2 and abs(turn) < TURNING / 2


def would_rest_on(goal: Pose | None, body: Body, sensors: Vector) -> bool:
    """Whether braking now would leave the robot on a goal, given in its own frame."""
    if goal is None or abs(goal.position) > 2 * TOLERANCE:
        return False
    braking = {"speed": 0.0, "turn": 0.0}
    for each in body.actuators:
        if each.name in braking and each.name in body.slots:
            rate = float(sensors[body.slots[each.name].start])
            if abs(rate) > SLOW:
                return False
            braking[each.name] = rate * abs(rate) / (2 * each.max_change)
    ahead, round_to = braking.values()
    return abs(goal.position - ahead) <= NEAR and abs(goal.heading - round_to) <= ALIGNED


class PositioningTask(DrivingTask):
    def __init__(self, body: Body, site: Site) -> None:
        super().__init__(body, site, "positioning", FEATURES)
        operators = (*self.spec.operators, WAS_THE_GOAL)
        self.spec = replace(self.spec, operators=operators, reaction=REACTION)
        self.locator = self._locator = Locator(body, ("goal",), site.max_distance)

    def observe(self, sensors: Vector) -> Vector | None:
        goal = self._locator.goal
        return goal and self.with_speeds(sensors, goal_features(goal))

    def permitted(self, action: list[float]) -> list[float]:
        return held_on(self._locator.goal, self.spec, action)

    def is_stuck(self, sensors: Vector) -> bool:
        return stands_still(*self.with_speeds(sensors, ()).tolist())

    def has_arrived(self, sensors: Vector) -> bool:
        return would_rest_on(self._locator.goal, self.body, sensors)
