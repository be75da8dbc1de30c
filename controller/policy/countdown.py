"""How long the teacher would yet wait before switching state.

The nearest stored frame decides a switch, and a switch is seldom taken back. Among noisy lessons a
switching frame may come nearest too soon, or never. So near ties are settled by a plane, fitted to
the time that was left on each approach to the switch.
"""

from dataclasses import dataclass

import numpy as np

from ...fastcore import NeighborModel
from ..arrays import Mask, Rows
from ..tasks.spec import RATE, TaskSpec
from .frames import with_mirror

APPROACH = 1.5 * RATE  # ticks before a switch
LEAST_APPROACHES = 2
RIDGE = 1e-4
EXPLAINED = 0.5  # of the variance of the time left; a switch out of the blue has less
OVERDUE, DUE = 0.25, 0.9  # quantiles of the time left, over the teacher's own switching frames
NEAR_TIE = 1.0  # in units of distance; a new sight that calls for the switch is further than this
CANDIDATES = 100


@dataclass(frozen=True, eq=False)
class Countdown:
    action: int
    input: int  # that reads the action back
    state: float
    slopes: Rows
    overdue: float
    due: float

    def stand_in(self, points: NeighborModel, sight: Rows, asked: Rows) -> Rows | None:
        """If `asked` leaves too early or stays too long, a near stored sight that did not."""
        stays, left = asked[self.action] == self.state, sight @ self.slopes
        mistimed = left < self.overdue if stays else left > self.due
        if not mistimed or sight[self.input] != self.state:
            return None
        distances, ids = points.nearest(sight, min(CANDIDATES, len(points)))
        tied = ids[distances < distances[0] + NEAR_TIE]
        sights = points.inputs_at(tied)
        stayed = points.outputs_at(tied)[:, self.action] == self.state
        others = sights[(stayed != stays) & (sights[:, self.input] == self.state)]
        return others[0] if len(others) else None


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


def _ticks_left(lasts: Mask, leaves: Mask) -> Rows:
    """For each frame of a state, how long until the teacher leaves it. Otherwise infinity."""
    left, ahead = np.full(len(lasts), np.inf), np.inf
    for frame in reversed(range(len(lasts))):
        left[frame] = ahead = np.inf if not lasts[frame] else 0 if leaves[frame] else ahead + 1
    return left


def _fit_plane(
    task: TaskSpec, scales: Rows, sights: Rows, left: Rows
) -> tuple[Rows, float, float] | None:
    if np.sum(left == 1) < LEAST_APPROACHES:
        return None
    x = with_mirror(task, sights[left <= APPROACH], task.features)
    y = np.resize(left[left <= APPROACH], len(x))
    offsets = (x - x.mean(axis=0)) / scales
    normal = offsets.T @ offsets + RIDGE * len(x) * np.eye(len(scales))
    slopes = np.linalg.solve(normal, offsets.T @ y) / scales
    if np.var(y - x @ slopes) > (1 - EXPLAINED) * np.var(y):
        return None
    overdue, due = np.quantile(x[y == 0] @ slopes, [OVERDUE, DUE]).tolist()
    return slopes, overdue, due
