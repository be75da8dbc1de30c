"""What the supervisor needs of a task."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ...drivers.interface import Body, Vector
from .locator import Locator
from .spec import Action, TaskSpec

STANDING_SPEED = 0.05  # m/s
_NOTHING = np.empty((0, 2))

Lines = dict[str, Vector]  # each is rows of x, y


@dataclass(frozen=True)
class Site:
    """What a task is told of the place where the robot works. These belong to the robot."""

    max_distance: float = 50.0  # m that the policy may be from its last mark or fix, as driven
    max_stray: float = 1.0  # m to either side of a route
    centreline: Path | None = None  # of a racetrack, in the frame of the `fix` sensor


class Task(ABC):
    """`sensors` are those of one tick, laid out as `Body.slots` says.

    Each tick without a fault calls `observe` first. It may be called again with the same sensors.
    """

    spec: TaskSpec
    blindness = "the task has nothing to go by"  # why `observe` may give None
    locator: Locator | None = None  # for a task that needs to know where it is
    previous: Sequence[float] = ()  # the action applied on the last tick; set before `observe`

    def __init__(self, body: Body, site: Site) -> None:
        self.body = body

    @abstractmethod
    def observe(self, sensors: Vector) -> Vector | None: ...

    def pose(self, sensors: Vector) -> list[float]:
        """The x, y and heading to draw."""
        if self.locator:
            return list(self.locator.pose.values)
        return sensors[self.body.slots["pose"]].tolist()

    def scan(self, sensors: Vector) -> Vector:
        """What the robot sees, as rows of x, y in its own frame."""
        scans = [laser.points(sensors[self.body.slots[s.name]]) for s, laser in self.body.lasers]
        return np.concatenate(scans).view(np.float64).reshape(-1, 2) if scans else _NOTHING

    def scenery(self, world: Lines) -> Lines:
        """The lines to draw in the frame of `pose`, given those of a simulated world."""
        return self.locator.scenery(world) if self.locator else world

    @property
    def scenery_revision(self) -> int:
        return self.locator.revision if self.locator else 0

    def laps(self, sensors: Vector) -> float | None:
        """A running count of laps, if the task can tell."""
        return None

    def is_stuck(self, sensors: Vector) -> bool:
        """Whether two seconds of this should end a policy's run."""
        return False

    def has_arrived(self, sensors: Vector) -> bool:
        """Whether the job is done, which ends a run."""
        return False

    def is_teachable(self) -> bool:
        """Whether driving here may become a lesson. If not, the teacher still drives."""
        return not (self.locator and self.locator.blocker)

    def permitted(self, action: list[float]) -> list[float]:
        """What the policy may ask for here, when it predicts `action`."""
        return action

    def pace(self, action: Sequence[float]) -> float:
        """The share of this action's rates that the policy may use here."""
        return 1.0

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
