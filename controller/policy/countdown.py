"""How long the teacher would yet wait before switching state.

The nearest stored frame decides a switch, and a switch is seldom taken back. Among noisy lessons a
switching frame soon comes nearest by chance. So near ties are settled by a plane, fitted to the
time that was left on each approach to the switch. It can put a switch off, but never cause one.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...fastcore import NeighborModel
from ..tasks.spec import RATE, TaskSpec
from .frames import with_mirror
from .relevance import Mask, Rows

APPROACH = 1.5 * RATE  # ticks before a switch
LEAST_APPROACHES = 2
RIDGE = 1e-4
EXPLAINED = 0.5  # of the variance of the time left; a switch out of the blue has less
DUE = 0.9  # the share of the teacher's own switching frames that are not too early
NEAR_TIE = 0.5  # in units of distance; a new sight that calls for the switch is further than this
CANDIDATES = 100


@dataclass(frozen=True, eq=False)
class Countdown:
    action: int
    input: int  # that reads the action back
    state: float
    slopes: Rows
    due: float

    def stand_in(self, points: NeighborModel, sight: Rows, asked: Rows) -> Rows | None:
        """If `asked` leaves the state too early, the nearest stored sight that stayed in it."""
        leaves = sight[self.input] == self.state != asked[self.action]
        if not leaves or sight @ self.slopes <= self.due:
            return None
        distances, ids = points.nearest(sight, min(CANDIDATES, len(points)))
        tied = ids[distances < distances[0] + NEAR_TIE]
        stayed = tied[points.outputs_at(tied)[:, self.action] == self.state]
        return points.inputs_at(stayed[0]) if len(stayed) else None


def fit_countdowns(
    task: TaskSpec, scales: Rows, sights: Rows, actions: Rows
) -> tuple[Countdown, ...]:
    """From frames in the order of time: one for each state whose end can be seen coming."""
    names, countdowns = [each.name for each in task.features], []
    for action, declared in enumerate(task.actions):
        if declared.internal and declared.kind == "discrete" and declared.name in names:
            input = names.index(declared.name)
            for state in np.unique(sights[:, input]).tolist():
                left = _ticks_left(sights[:, input] == state, actions[:, action] != state)
                if plane := _fit_plane(task, scales, sights, left):
                    countdowns.append(Countdown(action, input, state, *plane))
    return tuple(countdowns)


def _ticks_left(lasts: Mask, leaves: Mask) -> NDArray[np.float64]:
    """For each frame of a state, how long until the teacher leaves it. Otherwise infinity."""
    left, ahead = np.full(len(lasts), np.inf), np.inf
    for frame in reversed(range(len(lasts))):
        left[frame] = ahead = np.inf if not lasts[frame] else 0 if leaves[frame] else ahead + 1
    return left


def _fit_plane(task: TaskSpec, scales: Rows, sights: Rows, left: Rows) -> tuple[Rows, float] | None:
    if np.sum(left == 1) < LEAST_APPROACHES:
        return None
    x = with_mirror(task, sights[left <= APPROACH], task.features)
    y = np.resize(left[left <= APPROACH], len(x))
    offsets = (x - x.mean(axis=0)) / scales
    normal = offsets.T @ offsets + RIDGE * len(x) * np.eye(len(scales))
    slopes = np.linalg.solve(normal, offsets.T @ y) / scales
    if np.var(y - x @ slopes) > (1 - EXPLAINED) * np.var(y):
        return None
    return slopes, float(np.quantile(x[y == 0] @ slopes, DUE))
