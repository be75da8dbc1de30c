"""The last check before the driver: every command is finite and inside the limits."""

import math
from collections.abc import Sequence

import numpy as np

from ...drivers.interface import Body, Vector
from ..tasks.spec import PERIOD, Action, TaskSpec

WALKING_PACE = 1.0  # m/s


def _steps(action: Action, limit: float) -> tuple[float, float]:
    """How far it may move in a tick, and how far toward rest: a gentle task still brakes hard."""
    if action.kind == "discrete":
        return math.inf, 0.0
    return min(action.max_change, limit) * PERIOD, limit * PERIOD * (action.kind == "rate")


class Limiter:
    """Turns a task's actions into a body's commands. Actuators outside the task stay at rest."""

    def __init__(self, body: Body, task: TaskSpec, speed_cap: float | None) -> None:
        # Internal state is limited like any action, and goes no further.
        self._actuators = [*body.actuators, *(each for each in task.actions if each.internal)]
        self._measured = [body.slots.get(each.name) for each in body.actuators]
        names = [each.name for each in self._actuators]
        self.names = [action.name for action in task.actions]
        self._driven = [names.index(name) for name in self.names]
        self._rates = [action.kind == "rate" for action in task.actions]
        self._steps = [
            (index, *_steps(action, self._actuators[index].max_change))
            for index, action in zip(self._driven, task.actions, strict=True)
        ]
        caps = [speed_cap if speed_cap and _is_a_speed(a) else math.inf for a in task.actions]
        self.low = tuple(max(a.low, -cap) for a, cap in zip(task.actions, caps, strict=True))
        self.high = tuple(min(a.high, cap) for a, cap in zip(task.actions, caps, strict=True))
        self._command = [min(max(0.0, each.low), each.high) for each in self._actuators]

    @property
    def applied(self) -> list[float]:
        return [self._command[index] for index in self._driven]

    @property
    def moving(self) -> bool:
        return any(value and rate for value, rate in zip(self.applied, self._rates, strict=True))

    def resting(self) -> list[float]:
        """The action that stops: rates at zero, and everything else where it is."""
        return [0.0 if rate else x for x, rate in zip(self.applied, self._rates, strict=True)]

    def clipped(self, action: Sequence[float]) -> list[float]:
        return [min(max(x, lo), hi) for x, lo, hi in zip(action, self.low, self.high, strict=True)]

    def command(self, action: Sequence[float], pace: float = 1.0) -> Vector:
        """One tick's step toward `action`. Rates slow down together, which keeps the path."""
        self._command = self.preview(action, pace)
        return np.array(self._command[: len(self._measured)])

    def preview(self, action: Sequence[float], pace: float = 1.0) -> list[float]:
        """What `command` would send, followed by the internal state."""
        if not all(map(math.isfinite, action)):
            action = self.resting()
        for wanted, allowed, rate in zip(action, self.clipped(action), self._rates, strict=True):
            if rate and wanted:
                pace = min(pace, max(allowed / wanted, 0.0) or pace)
        paced = [x * pace if rate else x for x, rate in zip(action, self._rates, strict=True)]
        command = self._command.copy()
        for (index, step, brake), target in zip(self._steps, self.clipped(paced), strict=True):
            last = command[index]
            slowest = min(max(0.0, last - brake), last + brake)
            command[index] = min(max(target, min(last - step, slowest)), max(last + step, slowest))
        return command

    def forget_state(self) -> None:
        """Every run begins with its internal state at zero."""
        for index in range(len(self._measured), len(self._command)):
            self._command[index] = 0.0

    def follow_body(self, sensors: Vector) -> None:
        """Carry on from what the body really does, when it has not been following commands.

        Otherwise a ramp down would speed up a base that has already stopped.
        """
        for index, slot in enumerate(self._measured):
            actuator, last = self._actuators[index], self._command[index]
            measured = float(sensors[slot.start]) if slot else 0.0
            if not math.isfinite(measured):
                continue
            if actuator.kind == "rate":
                self._command[index] = min(max(measured, min(last, 0.0)), max(last, 0.0))
            elif slot:
                self._command[index] = min(max(measured, actuator.low), actuator.high)


def _is_a_speed(action: Action) -> bool:
    """A sideways walk and a single wheel's speed count too."""
    return action.name == "speed" or (action.kind == "rate" and action.unit == "m/s")
