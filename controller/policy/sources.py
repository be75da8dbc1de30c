"""How far each source of teaching is trusted, from how runs ended (Argall et al.'s DWL)."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import permutations
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ..skill.runs import SUCCESSES, Lesson, RunInfo
from ..tasks.spec import TaskSpec

LUCK = 0.05  # how much one run's rating is taken to vary by chance
LEAST_WEIGHT = 1e-4
SIDELINED = 1e-3  # the others' weight while one source is on trial
TRIALS = "on trial"  # the heat of every run in which one source had the lead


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


def heat_of(run: RunInfo, taught_on: NDArray[np.int64]) -> str:
    """Names the runs that this one may be compared with. `taught_on` numbers lessons' runs.

    Ordinary runs improve with each lesson, whoever drives. Comparing them across lessons would
    blame the demonstrations for coming first.
    """
    if run.on_trial:
        return TRIALS
    return f"since run {taught_on[taught_on < run.number].max(initial=0)}"


@dataclass(frozen=True)
class Standings:
    """Each rated run counts for a source as much as that source drove it. All is plain data."""

    driven: dict[str, float] = field(default_factory=dict)  # runs' worth, by source
    # By heat and source: the runs' worth driven, and the reward earned with it.
    heats: dict[str, dict[str, list[float]]] = field(default_factory=dict)
    behind: dict[str, float] = field(default_factory=dict)  # its best rival, in standard errors
    on_trial: str = ""

    def after(self, reward: float, shares: Mapping[str, float], heat: str = TRIALS) -> Self:
        driven, results = self.driven.copy(), self.heats.get(heat, {}).copy()
        for source, share in shares.items():
            if share > 0:
                driven[source] = driven.get(source, 0.0) + share
                runs, earned = results.get(source, (0.0, 0.0))
                results[source] = [runs + share, earned + share * reward]
        heats = self.heats | {heat: results}
        return replace(self, driven=driven, heats=heats, behind=_behind(heats.values()))

    def weight(self, source: str) -> float:
        """1 for the best source, and for any that has not been compared with another."""
        if self.on_trial:
            return 1.0 if source == self.on_trial else SIDELINED
        # Flat while the gap could be luck, then steep; unlike exp, it keeps laggards in order.
        distrust = 1 - 1 / (1 + self.behind.get(source, 0.0) ** 4)
        return 1 - (1 - LEAST_WEIGHT) * distrust


def _behind(heats: Iterable[dict[str, list[float]]]) -> dict[str, float]:
    """Pools, for each pair of sources, the gaps between their mean rewards within each heat."""
    gaps: defaultdict[tuple[str, str], float] = defaultdict(float)
    evidence: defaultdict[tuple[str, str], float] = defaultdict(float)
    for results in heats:
        if round(sum(runs for runs, _ in results.values())) < 2:  # one run compares nothing
            continue
        for pair in permutations(results, 2):
            (runs, earned), (rival_runs, rival_earned) = (results[source] for source in pair)
            worth = runs * rival_runs / (runs + rival_runs)
            gaps[pair] += worth * (rival_earned / rival_runs - earned / runs)
            evidence[pair] += worth
    behind: dict[str, float] = {}
    for pair, worth in evidence.items():
        errors = gaps[pair] / (LUCK * math.sqrt(worth)) if worth else 0.0
        behind[pair[0]] = max(behind.get(pair[0], 0.0), errors)
    return behind
