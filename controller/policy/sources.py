"""How far each source of teaching is trusted, from how runs ended (Argall et al.'s DWL)."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Self

from ..skill.runs import SUCCESSES, Lesson, RunInfo
from ..tasks.spec import TaskSpec

SHARPNESS = 8.0  # Hedge's learning rate, before its fall with the root of the number of ratings
LEAST_WEIGHT = 0.01
SIDELINED = 1e-3  # the others' weight while one source is on trial


def source_of(lesson: Lesson) -> str:
    return f"{lesson.teacher}'s {lesson.kind}" if lesson.teacher else lesson.kind


def measure(task: TaskSpec, run: RunInfo) -> float:
    """The task's own rating: 0 for a failure, and from 0.5 to 1 for a success, by its pace."""
    if run.outcome not in SUCCESSES:
        return 0.0
    tops = [top for each, top in zip(task.actions, run.high, strict=True) if each.name == "speed"]
    if not (tops and tops[0] > 0 and run.seconds):
        return 1.0
    return 0.5 + 0.5 * min(run.distance / run.seconds / tops[0], 1.0)


@dataclass(frozen=True)
class Standings:
    """Each rated run counts for a source as much as that source drove it."""

    driven: dict[str, float] = field(default_factory=dict)  # runs' worth, by source
    earned: dict[str, float] = field(default_factory=dict)
    on_trial: str = ""

    def after(self, reward: float, shares: Mapping[str, float]) -> Self:
        driven, earned = self.driven.copy(), self.earned.copy()
        for source, share in shares.items():
            driven[source] = driven.get(source, 0.0) + share
            earned[source] = earned.get(source, 0.0) + share * reward
        return replace(self, driven=driven, earned=earned)

    def weight(self, source: str) -> float:
        """1 for the best source, and for every source until a run is rated."""
        if self.on_trial:
            return 1.0 if source == self.on_trial else SIDELINED
        if not (runs := sum(self.driven.values())):
            return 1.0
        behind = max(map(self._value, self.driven)) - self._value(source)
        return min(max(math.exp(-SHARPNESS * math.sqrt(runs) * behind), LEAST_WEIGHT), 1.0)

    def _value(self, source: str) -> float:
        """Its mean reward, counting one more run of the average, so that little says little."""
        average = sum(self.earned.values()) / sum(self.driven.values())
        return (self.earned.get(source, 0.0) + average) / (self.driven.get(source, 0.0) + 1)
