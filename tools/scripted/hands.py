"""Who holds the sticks in a trial: a coded controller, or a scripted person who imitates it."""

from collections import deque
from math import exp, sqrt

import numpy as np

from ...controller.tasks.spec import PERIOD
from ...controller.tasks.task import Task
from ...drivers.interface import Vector
from .controllers import CONTROLLERS, View
from .demonstrator import AIM_ERROR_TIME, KEY_TICKS, REACTION_TICKS

RATE_ERROR = 0.2  # of the rate wanted, one standard deviation
POSITION_ERROR = 0.04  # rad
STICK_STEPS = 40  # over an action's range
LAPSE_CHANCE, LAPSE_TICKS = 0.01, 9  # at each move of the sticks


class Coded:
    """Call it once a tick with the sensors, for the action."""

    def __init__(self, task: Task, side: int = 1) -> None:
        self._actions, self._controller = task.spec.actions, CONTROLLERS[task.spec.name]
        self._view = View(task.body, np.empty(0), side)

    def __call__(self, sensors: Vector) -> tuple[float, ...]:
        self._view.sensors = sensors
        wishes = self._controller(self._view)
        return tuple(min(max(wishes.get(a.name, 0.0), a.low), a.high) for a in self._actions)


class Noisy(Coded):
    """Reacts 0.25 s late, ten times a second, in steps, with a drifting error and lapses.

    A stick that is not needed is left alone.
    """

    def __init__(self, task: Task, side: int, rng: np.random.Generator) -> None:
        super().__init__(task, side)
        self._rng = rng
        self._glimpses: deque[Vector] = deque(maxlen=REACTION_TICKS + 1)
        self._errors = rng.normal(size=len(self._actions))
        self._wait, self._sticks = 0, ()

    def __call__(self, sensors: Vector) -> tuple[float, ...]:
        self._glimpses.append(sensors.copy())
        if self._wait == 0:
            self._wait = LAPSE_TICKS if self._rng.random() < LAPSE_CHANCE else KEY_TICKS
            kept = exp(-KEY_TICKS * PERIOD / AIM_ERROR_TIME)
            self._errors = self._rng.normal(kept * self._errors, sqrt(1 - kept**2))
            wanted = super().__call__(self._glimpses[0])
            self._sticks = tuple(map(self._fumbled, range(len(wanted)), wanted))
        self._wait -= 1
        return self._sticks

    def _fumbled(self, index: int, wanted: float) -> float:
        action, error = self._actions[index], float(self._errors[index])
        if action.kind == "discrete" or wanted == min(max(0.0, action.low), action.high):
            return wanted
        wanted += error * (RATE_ERROR * wanted if action.kind == "rate" else POSITION_ERROR)
        step = (action.high - action.low) / STICK_STEPS
        return min(max(round(wanted / step) * step, action.low), action.high)
