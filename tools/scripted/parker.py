"""A scripted person who parks a base on a goal pose, from a keyboard."""

from cmath import phase, rect
from collections import deque
from math import cos, exp, sqrt

import numpy as np

from ...controller.tasks.locator import seen_from
from ...controller.tasks.positioning import TOLERANCE
from ...drivers.ground import TICK, Pose, arc, clip
from .demonstrator import AIM_ERROR, AIM_ERROR_TIME, KEY_STEP, KEY_TICKS, REACTION_TICKS

ON_THE_SPOT, OFF_THE_SPOT = 0.04, 0.06  # m at which the person stops rolling, and rolls again
LINED_UP = 0.03  # rad
SETTLING_TICKS = 15
CLOSE_BEHIND = 0.5  # m; the person backs up to such a goal
CLEAR_SIGHT = 2.0  # m; nearer than this, the error in where the goal seems to be shrinks
STEERING = 1.8  # rad/s for each radian off the aim
FULL_TURN = 1.6  # rad/s


def aim(goal: Pose) -> float:
    """The bearing to steer for, so as to come in along the goal's heading."""
    return phase(goal.position - rect(abs(goal.position) / 2, goal.heading))


class Parker:
    """Has the racetrack demonstrator's keys, delay and drifting error, but allows for the delay.

    The person wants `speed` m/s, at most `sideways` m/s^2, and `closing` m/s for each metre left.
    """

    def __init__(
        self,
        rng: np.random.Generator,
        speed: float = 1.5,
        sideways: float = 0.8,
        closing: float = 0.8,
    ) -> None:
        self._rng, self._cruise, self._sideways, self._closing = rng, speed, sideways, closing
        self._glimpses: deque[tuple[Pose, float, float]] = deque(maxlen=REACTION_TICKS + 1)
        self._error = rng.normal()
        self._steps = np.zeros(2)
        self._tick = 0
        self._there = False
        self._content = 0  # ticks for which it has looked parked

    @property
    def finished(self) -> bool:
        """The person goes by the true goal, which odometry may not agree with."""
        return self._content > SETTLING_TICKS

    def keys(self, goal: Pose, speed: float, turn: float) -> tuple[float, float]:
        """The rates that the keys have set. Call it once a tick, with the goal as seen on board."""
        self._glimpses.append((goal, speed, turn))
        if self._tick % KEY_TICKS == 0:
            wanted = np.array(self._wish(self._guess(*self._glimpses[0])))
            self._steps += np.sign(np.round(wanted / KEY_STEP) - self._steps)
        self._tick += 1
        parked = self._there and abs(self._glimpses[0][0].heading) < TOLERANCE
        self._content = self._content + 1 if parked else 0
        speed, turn = (self._steps * KEY_STEP).tolist()
        return speed, turn

    def _guess(self, goal: Pose, speed: float, turn: float) -> Pose:
        kept = exp(-KEY_TICKS * TICK / AIM_ERROR_TIME)
        self._error = self._rng.normal(kept * self._error, sqrt(1 - kept**2))
        late, robot = REACTION_TICKS * TICK, Pose()
        robot.advance(arc(speed * late, turn * late), turn * late)
        goal = seen_from(robot, goal)
        goal.position += 1j * self._error * AIM_ERROR * min(abs(goal.position) / CLEAR_SIGHT, 1)
        return goal

    def _wish(self, goal: Pose) -> tuple[float, float]:
        distance = abs(goal.position)
        self._there = distance < (OFF_THE_SPOT if self._there else ON_THE_SPOT)
        if self._there:
            turn = clip(STEERING * goal.heading, -FULL_TURN, FULL_TURN)
            return 0.0, _at_least_a_step(turn) * (abs(goal.heading) > LINED_UP)
        way = -1 if goal.position.real < 0 and distance < CLOSE_BEHIND else 1
        goal.position *= way
        bearing = aim(goal)
        turn = clip(STEERING * bearing, -FULL_TURN, FULL_TURN)
        speed = min(self._cruise, _at_least_a_step(self._closing * distance))
        speed = min(speed * max(cos(bearing), 0.0), self._sideways / max(abs(turn), 1e-6))
        return way * speed, turn


def _at_least_a_step(rate: float) -> float:
    return max(rate, KEY_STEP) if rate > 0 else min(rate, -KEY_STEP)
