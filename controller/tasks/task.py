"""What the supervisor needs of a task."""

from abc import ABC, abstractmethod

import numpy as np

from ...drivers.interface import Body, Vector
from .spec import Action, TaskSpec

STANDING_SPEED = 0.05  # m/s
_NOTHING = np.empty((0, 2))


class Task(ABC):
    """Every method takes the sensors of one tick, laid out as `Body.slots` says."""

    spec: TaskSpec
    blindness = "the task has nothing to go by"  # why `observe` may give None

    def __init__(self, body: Body) -> None:
        self.body = body

    @abstractmethod
    def observe(self, sensors: Vector) -> Vector | None: ...

    def pose(self, sensors: Vector) -> list[float]:
        """The x, y and heading to draw."""
        return sensors[self.body.slots["pose"]].tolist()

    def scan(self, sensors: Vector) -> Vector:
        """What the robot sees, as rows of x, y in its own frame."""
        return _NOTHING

    def laps(self, sensors: Vector) -> float | None:
        """A running count of laps, if the task can tell."""
        return None

    def is_stuck(self, sensors: Vector) -> bool:
        """Whether two seconds of this should end a policy's run."""
        return False

    def require(self, task: str, *sensors: str) -> None:
        if missing := [name for name in sensors if name not in self.body.slots]:
            raise ValueError(f"{task} needs the sensors {missing}, which {self.body.name} lacks")

    def action(self, name: str, step: float, flips: bool = False) -> Action:
        """An action with the range of the actuator that it drives."""
        for each in self.body.actuators:
            if each.name == name:
                limits = each.low, each.high, each.max_change
                return Action(name, each.unit, *limits, step, each.kind, flips)
        raise ValueError(f"this task needs a '{name}' actuator, which {self.body.name} lacks")
