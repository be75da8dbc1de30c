"""The metric for demonstrations whose inputs have no declared emphasis.

The weights that predict a teacher best do not drive best: they favour whatever echoes the action,
and slight an input that the teacher kept steady. So every input counts in full, unless it says
nothing by itself and held-out stretches are predicted better without it.
"""

import itertools
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from ...fastcore import LocalLinear, NeighborModel, WeightedAverage
from ..arrays import Rows
from ..tasks.spec import TaskSpec
from .countdown import fit_countdowns
from .frames import with_mirror
from .metric import LEAST_FRAMES, Metric, declared_ranges, declared_scales
from .recipe import Recipe

# In declared ranges. A learner strays further than its teacher, and that is no lack of support.
LEAST_SPREAD, STILL, STILL_SPREAD = 0.1, 0.005, 0.25
ECHO_WEIGHT, IDLE_WEIGHT = 0.3, 0.1
TELLING = 0.4  # of some action's variance, explained by one input alone
EARNED = 0.03  # the share of the error that any other input must save

FOLDS, MOST_FRAMES, MOST_DOUBTED = 5, 600, 12
NEIGHBORS, RIDGES = (60, 15, 30, 120), (0.001, 0.03)
# A target that follows its echo predicts well from a few like frames or a damped slope, but
# then does not correct itself.
FOLLOWING = (60, 120), (0.001,)
EXACT = 0.005  # of an action's spread; errors below it are all as good


def fit_driven_metric(task: TaskSpec, recipe: Recipe, sights: Rows, actions: Rows) -> Metric:
    """From frames in the order of time, of which there may be none."""
    metric = _fit(task, recipe, sights, actions)
    return replace(metric, countdowns=fit_countdowns(task, metric.scales, sights, actions))


def _fit(task: TaskSpec, recipe: Recipe, sights: Rows, actions: Rows) -> Metric:
    free = np.array([each.emphasis is None for each in task.features])
    scales = declared_scales(task, sights)
    if not free.any():
        return Metric(scales, recipe.neighbors, recipe.ridge)
    ranges = declared_ranges(task)
    spreads = with_mirror(task, sights, task.features).std(axis=0) if len(sights) else 0 * ranges
    still = spreads < STILL * ranges
    spreads = np.where(still, STILL_SPREAD * ranges, np.maximum(spreads, LEAST_SPREAD * ranges))
    echoes = np.isin([each.name for each in task.features], [each.name for each in task.actions])
    scales = np.where(free, spreads / np.where(echoes, ECHO_WEIGHT, 1.0), scales)
    stride = max(recipe.stride, 1 + len(sights) // MOST_FRAMES)
    exam = _Exam(task, sights[::stride], actions[::stride])
    if not exam.is_possible:
        return Metric(scales, NEIGHBORS[0], RIDGES[-1])

    told = {each: exam.told_by(each) for each in np.flatnonzero(free & ~still & ~echoes).tolist()}
    doubted = sorted((each for each in told if told[each] < TELLING), key=told.__getitem__)
    scales = _without_idlers(exam, scales, doubted[:MOST_DOUBTED])
    followed = [each.name for each in task.actions if each.kind == "position"]
    follows = np.isin([each.name for each in task.features], followed) & ~still
    choices = FOLLOWING if follows.any() else (NEIGHBORS, RIDGES)
    settings = min(itertools.product(*choices), key=lambda each: exam.loss(scales, *each))
    return Metric(scales, *settings)


def _without_idlers(exam: "_Exam", scales: Rows, doubted: list[int]) -> Rows:
    """All are muted together, since one idler covers for another; then each may earn its place."""
    scales = scales.copy()
    scales[doubted] /= IDLE_WEIGHT
    least = exam.loss(scales)
    while doubted:
        trials = scales * np.where(np.eye(len(scales), dtype=bool)[doubted], IDLE_WEIGHT, 1.0)
        losses = [exam.loss(trial) for trial in trials]
        if min(losses) > least - EARNED:
            break
        best = int(np.argmin(losses))
        scales, least = trials[best], losses[best]
        del doubted[best]
    return scales


class _Exam:
    """Predicts each fifth of the frames from the others."""

    def __init__(self, task: TaskSpec, sights: Rows, actions: Rows) -> None:
        self._x = with_mirror(task, sights, task.features)
        y = with_mirror(task, actions, task.actions)
        self.is_possible = len(sights) >= LEAST_FRAMES and bool(np.ptp(y, axis=0).any())
        if self.is_possible:
            y = y[:, np.ptp(y, axis=0) > 0]
            self._y = y / y.std(axis=0)
            fold = np.resize(np.arange(len(sights)) * FOLDS // len(sights), len(y))
            self._folds = [fold == each for each in range(FOLDS)]

    def loss(self, scales: Rows, neighbors: int = NEIGHBORS[0], ridge: float = RIDGES[0]) -> float:
        misses = self._misses(
            self._x, partial(LocalLinear, neighbors=neighbors, length_scale=scales, ridge=ridge)
        )
        return float(np.log(np.abs(misses).mean(axis=0) + EXACT).mean())

    def told_by(self, input: int) -> float:
        """The largest share of an action's variance that this input explains alone."""
        y = self._y
        misses = self._misses(self._x[:, [input]], partial(WeightedAverage, neighbors=15))
        blind = np.concatenate([y[asked] - y[~asked].mean(axis=0) for asked in self._folds])
        return float((1 - np.square(misses).sum(axis=0) / np.square(blind).sum(axis=0)).max())

    def _misses(self, x: Rows, build: Callable[..., NeighborModel]) -> Rows:
        y, misses = self._y, []
        for asked in self._folds:
            model = build(x.shape[1], y.shape[1], len(x))
            model.learn(x[~asked], y[~asked])
            misses.append(model.predict(x[asked]).clip(y.min(axis=0), y.max(axis=0)) - y[asked])
        return np.concatenate(misses)
