"""What a task declares, as plain data that the skill file stores and the laptop reads."""

from dataclasses import dataclass
from typing import Literal

from ..advice.operators import Operator

RATE = 30
PERIOD = 1 / RATE


@dataclass(frozen=True)
class Feature:
    """One number of the observation."""

    name: str
    unit: str
    low: float
    high: float
    # Its weight in distances, after scaling by the data's spread. None: the data decides.
    emphasis: float | None = 1.0
    flips: bool = False  # changes sign in the mirror
    twin: str = ""  # the feature that it trades places with in the mirror


@dataclass(frozen=True)
class Action:
    """One number of the action; unless it is internal, it drives the actuator of the same name."""

    name: str
    unit: str
    low: float
    high: float
    max_change: float  # per second
    step: float  # what the static operator adds
    kind: Literal["rate", "position", "discrete"] = "rate"
    flips: bool = False
    labels: tuple[str, ...] = ()  # of a discrete action's values 0, 1, ...
    internal: bool = False  # state that the task reads back from `Task.previous`


@dataclass(frozen=True)
class TaskSpec:
    name: str
    features: tuple[Feature, ...]
    actions: tuple[Action, ...]
    operators: tuple[Operator, ...] = ()
    mirror: bool = False  # a lesson holds equally with left and right swapped
    eta: float | None = None  # advice stays within this many ticks' change of the applied action
    reaction: float = 0.0  # a demonstrated action answers what was seen this many seconds before
    pooled: float = 0.0  # a prediction draws on up to this share of the first demonstrations

    @property
    def steps(self) -> dict[str, float]:
        return {each.name: each.step for each in self.actions if each.kind != "discrete"}

    def check_channels(self, robot: "TaskSpec") -> None:
        """Refuse a robot whose channels are not those that this skill was taught with."""
        taught, found = self._channels(), robot._channels()
        if taught != found:
            only_taught = ", ".join(each for each in taught if each not in found)
            only_found = ", ".join(each for each in found if each not in taught)
            raise ValueError(
                f"the skill does not fit this robot: it was taught with "
                f"{only_taught or 'other channels'}, and the robot has {only_found or 'others'}"
            )

    def _channels(self) -> list[str]:
        return [
            f"{role} {each.name} ({each.low:g} to {each.high:g} {each.unit})"
            for role, channels in (("input", self.features), ("action", self.actions))
            for each in channels
        ]
