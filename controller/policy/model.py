"""The model that drives: stored points, the learner over them, and where each came from."""

import copy
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ...fastcore import SOGP, LocalLinear, WeightedAverage
from ..tasks.spec import RATE, TaskSpec
from .metric import Metric
from .recipe import Recipe
from .support import Spacing, fit_spacing

Rows = NDArray[np.float64]

PACE_ACTION = "speed"
NEAR_IN_TIME = 2 * RATE  # ticks; such neighbours say nothing of how well a place is covered
SPACING_SAMPLE = 500
AVERAGED = 20  # neighbours; with no slopes, more would blur
SOGP_WIDTH = 2.0  # in spreads of the demonstrations


class Prediction(NamedTuple):
    action: list[float]
    support: float  # distance to the nearest stored point / the kappa = 3 threshold
    kappa: float


class Model:
    """Not for two threads at once: the trainer keeps one, and gives the tick a copy."""

    def __init__(self, task: TaskSpec, recipe: Recipe, metric: Metric) -> None:
        self.task, self.recipe, self.metric = task, recipe, metric
        scales = metric.scales
        self.spacing = Spacing()
        sizes = len(task.features), len(task.actions), recipe.capacity
        if recipe.learner == "local-linear":
            self.points = LocalLinear(*sizes, metric.neighbors, scales, ridge=metric.ridge)
        else:
            self.points = WeightedAverage(*sizes, AVERAGED, length_scale=scales)
        self._sogp = self._new_sogp() if recipe.learner == "sogp" else None
        self._sogp_is_stale = False
        self._lessons: list[str] = []
        self._lesson_of = np.zeros(recipe.capacity, np.int32)
        self._action = np.zeros(len(task.actions))
        # A fitted slope may point anywhere, but the robot never goes faster than it was taught.
        self._limits = [
            (0.0, 0.0) if each.name == PACE_ACTION else (each.low, each.high)
            for each in task.actions
        ]

    def __len__(self) -> int:
        return len(self.points)

    def copy(self) -> Self:
        twin = copy.copy(self)
        twin.points, twin._sogp = self.points.copy(), self._sogp and self._sogp.copy()
        twin._lessons, twin._lesson_of = self._lessons.copy(), self._lesson_of.copy()
        twin._action = self._action.copy()
        return twin

    def assess(self, observation: Rows) -> Prediction | None:
        """The tick's one call. None while the model is empty."""
        observation = self.metric.warp(observation)
        distance = self.points.assess(observation, self._action)
        if distance == np.inf:
            return None
        raw = self._action if self._sogp is None else self._sogp.predict(observation)
        action = [
            min(max(value, low), high)
            for value, (low, high) in zip(raw.tolist(), self._limits, strict=True)
        ]
        return Prediction(
            action, distance / self.spacing.threshold(3), self.spacing.kappa(distance)
        )

    def predict(self, observations: Rows) -> Rows:
        learner = self.points if self._sogp is None else self._sogp
        return self.within_limits(learner.predict(self.metric.warp(observations)))

    def within_limits(self, actions: Rows) -> Rows:
        low, high = np.transpose(self._limits)
        return np.clip(actions, low, high)

    def add(self, lesson: str, observations: Rows, actions: Rows, times: NDArray[np.int64]) -> None:
        """`times` counts ticks, and keeps different runs far apart."""
        ids = self.points.learn(observations, actions, tag=times)
        self._allow(actions)
        self._lesson_of[ids] = len(self._lessons)
        self._lessons.append(lesson)
        self._sogp_is_stale |= len(self) == self.recipe.capacity
        if self._sogp is not None and not self._sogp_is_stale:
            self._sogp.learn(observations, actions)
        stored = self.points.ids()
        sample = stored[:: 1 + len(stored) // SPACING_SAMPLE]
        self.spacing = fit_spacing(self.points.spacing(sample, NEAR_IN_TIME))

    def reweigh(self, ids: NDArray[np.int64], factors: Rows) -> None:
        points = self.points
        points.set_weights(ids, np.maximum(points.weights_at(ids) * factors, 1e-6))
        self._sogp_is_stale = True

    def correct(self, ids: NDArray[np.int64], actions: Rows) -> None:
        self._allow(actions)
        self.points.set_outputs(ids, self.within_limits(actions))
        self._sogp_is_stale = True

    def settle(self) -> None:
        """Call after the last change. An SOGP cannot take a point back, so it learns them anew."""
        points, stale, self._sogp_is_stale = self.points, self._sogp_is_stale, False
        if self._sogp is not None and stale:
            stored, self._sogp = points.ids(), self._new_sogp()
            self._sogp.learn(
                points.inputs_at(stored), points.outputs_at(stored), points.weights_at(stored)
            )

    def explain(self, observation: Rows) -> dict[str, float]:
        """Each lesson's share of the weight of the points around an observation."""
        shares: dict[str, float] = {}
        for point, share in zip(*self.points.influence(self.metric.warp(observation)), strict=True):
            lesson = self._lessons[self._lesson_of[point]]
            shares[lesson] = shares.get(lesson, 0.0) + float(share)
        return dict(sorted(shares.items(), key=lambda item: -item[1]))

    def _allow(self, taught: Rows) -> None:
        self._limits = [
            (
                max(float(values.min(initial=low)), each.low),
                min(float(values.max(initial=high)), each.high),
            )
            for each, values, (low, high) in zip(
                self.task.actions, taught.T, self._limits, strict=True
            )
        ]

    def _new_sogp(self) -> SOGP:
        sizes = len(self.task.features), len(self.task.actions), self.recipe.bases
        return SOGP(*sizes, length_scale=SOGP_WIDTH * self.metric.scales)
