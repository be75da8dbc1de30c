"""The model that drives: stored points, the learner over them, and where each came from."""

import copy
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from ...fastcore import LocalLinear, WeightedAverage
from ...fastcore._core import rebuild
from ..arrays import Ids, Rows
from ..safety.caution import NO_SUPPORT
from ..tasks.spec import RATE, TaskSpec
from .metric import Metric
from .points import PACE_ACTION, new_points
from .recipe import Recipe
from .smoother import Smoother
from .sources import Standings
from .support import SUPPORT_KAPPA, Spacing, fit_spacing

NEAR_IN_TIME = 2 * RATE  # ticks; such neighbours say nothing of how well a place is covered
SPACING_SAMPLE = 500
AGREED = 0.95  # with less of the neighbours' weight in one mode, only the local expert is heard


class Prediction(NamedTuple):
    action: list[float]
    support: float  # distance to the nearest stored point / the kappa = 3 threshold
    kappa: float
    primitive: int  # counted from 1; 0 is the skill's own teaching


class Model:
    """Not for two threads at once: the trainer keeps one, and gives the tick a copy.

    A stored point's outputs are its action, then its primitive.
    """

    def __init__(
        self, task: TaskSpec, recipe: Recipe, metric: Metric, shown: Rows | None = None
    ) -> None:
        """`shown` holds the actions of the first demonstrations."""
        self.task, self.recipe, self.metric = task, recipe, metric
        actions = task.actions
        if shown is None or not len(shown):
            shown = np.array([[min(max(0.0, each.low), each.high) for each in actions]], float)
        self._discrete = [column for column, each in enumerate(actions) if each.kind == "discrete"]
        self.points = new_points(task, recipe, metric, shown.std(axis=0, dtype=np.float64))
        self.smoother = Smoother.of(recipe, metric, shown)
        self.composed = False  # whether any point has come from a primitive
        self.spacing = Spacing()
        self.standings = Standings()
        self.taught: list[tuple[str, str]] = []  # each lesson's id and source
        self.lesson_of = np.zeros(recipe.capacity, np.int32)  # per point, its place in `taught`
        # A fitted slope may point anywhere, but the robot never goes faster than it was taught.
        self.limits = [(0.0, 0.0) if a.name == PACE_ACTION else (a.low, a.high) for a in actions]
        self._outputs = np.zeros(len(actions) + 1)
        # The trainer's word to the tick: the lessons that existed when this copy was made, and,
        # once it is known to be wrong, how much of its successor is learned.
        self.knows: frozenset[str] = frozenset()
        self.relearning: float | None = None

    def __len__(self) -> int:
        return len(self.points)

    def copy(self) -> Self:
        return self._twin(self.points.copy())

    def packed(self) -> Callable[[], Self]:
        """Makes copies of the model as it is now, and holds no unused capacity meanwhile."""
        saved: Any = self.points.__reduce__()[1]
        shell = self._twin(self.points)
        del shell.points
        return lambda: shell._twin(rebuild(*saved))

    def _twin(self, points: LocalLinear | WeightedAverage) -> Self:
        twin = copy.copy(self)
        twin.points, twin.smoother = points, self.smoother and self.smoother.copy()
        twin.taught, twin.lesson_of = self.taught.copy(), self.lesson_of.copy()
        twin._outputs = self._outputs.copy()
        return twin

    # Predicting

    def assess(self, observation: Rows, previous: Sequence[float]) -> Prediction | None:
        """The tick's one call. None while the model is empty.

        Where lessons conflict, it keeps to the way that the `previous` action took.
        """
        observation, outputs = self.metric.warp(observation), self._outputs
        outputs[:-1] = previous
        distance = self.points.assess(observation, outputs)
        if distance == np.inf:
            return None
        for countdown in self.metric.countdowns:
            if (stand_in := countdown.stand_in(self.points, observation, outputs)) is not None:
                observation, outputs[:-1] = stand_in, previous
                self.points.assess(observation, outputs)
        support = distance / self.spacing.threshold(SUPPORT_KAPPA)
        smoothed = self.smoother and self.points.agreement > AGREED
        if smoothed and not self._smooth(observation, outputs[:-1]):
            support = max(support, NO_SUPPORT)
        *raw, primitive = outputs.tolist()
        action = [min(max(x, low), high) for x, (low, high) in zip(raw, self.limits, strict=True)]
        return Prediction(action, support, self.spacing.kappa(distance), int(primitive))

    def predict(self, observations: Rows) -> Rows:
        """The expected actions. With no previous action to keep to, only labels pick a mode."""
        observations = self.metric.warp(observations)
        actions = self.points.predict(observations)[..., :-1]
        self._smooth(observations, actions)
        return self.within_limits(actions)

    def present(self, warped: Rows) -> Rows:
        """What the stored points say, whatever the learner."""
        return self.within_limits(self.points.predict(warped)[:, :-1])

    def within_limits(self, actions: Rows) -> Rows:
        low, high = np.transpose(self.limits)
        return np.clip(actions, low, high)

    def explain(self, observations: Rows) -> dict[tuple[str, str], float]:
        """By lesson and source, the share of the weight of the points around these observations."""
        shares: dict[tuple[str, str], float] = {}
        for observation in self.metric.warp(observations) if len(self) else ():
            for point, share in zip(*self.points.influence(observation), strict=True):
                lesson = self.taught[self.lesson_of[point]]
                shares[lesson] = shares.get(lesson, 0.0) + float(share) / len(observations)
        return dict(sorted(shares.items(), key=lambda item: -item[1]))

    def actions_at(self, ids: Ids) -> Rows:
        return self.points.outputs_at(ids)[:, :-1]

    # Learning. Observations are warped already.

    def add(self, lesson: str, source: str, observations: Rows, actions: Rows, times: Ids) -> None:
        """`times` counts ticks, and keeps different runs far apart."""
        ids = self.store(observations, actions, self.standings.weight(source), times)
        self.lesson_of[ids] = len(self.taught)
        self.taught.append((lesson, source))
        self._measure_spacing()

    def store(
        self,
        observations: Rows,
        actions: Rows,
        weights: Rows | float = 1.0,
        times: Ids | int = 0,
        primitive: int | None = None,
    ) -> Ids:
        """Quick enough for the tick. By default each point joins the primitive nearest to it."""
        outputs = np.full((len(actions), len(self._outputs)), primitive or 0.0, np.float64)
        outputs[:, :-1] = actions
        self.composed |= bool(primitive)
        if primitive is None and self.composed:
            nearest = self.points.nearest(observations)[1][:, 0]
            outputs[:, -1] = self.points.outputs_at(nearest)[:, -1]
        ids = self.points.learn(observations, outputs, weights, times)
        self._allow(actions)
        if self.smoother:
            self.smoother.learn(observations, actions, weights)
        return ids

    def absorb(self, other: "Model", primitive: int) -> None:
        """Take in all the points of a model with the same metric."""
        points, theirs = other.points, other.points.ids()
        if len(theirs):
            stored = points.inputs_at(theirs), other.actions_at(theirs), points.weights_at(theirs)
            ids = self.store(*stored, points.tags_at(theirs), primitive)
            self.lesson_of[ids] = len(self.taught) + other.lesson_of[theirs]
            self.taught += other.taught
            self._measure_spacing()

    def reweigh(self, ids: Ids, factors: Rows) -> None:
        points = self.points
        points.set_weights(ids, np.maximum(points.weights_at(ids) * factors, 1e-6))
        self._changed()

    def rank_sources(self, standings: Standings) -> None:
        """Weigh each point as its source now stands."""
        factors = [standings.weight(each) / self.standings.weight(each) for _, each in self.taught]
        self.standings, ids = standings, self.points.ids()
        self.reweigh(ids, np.array(factors)[self.lesson_of[ids]])

    def correct(self, ids: Ids, actions: Rows) -> None:
        self._allow(actions)
        outputs = self.points.outputs_at(ids)
        outputs[:, :-1] = self.within_limits(actions)
        self.points.set_outputs(ids, outputs)
        self._changed()

    def settle(self) -> None:
        """Call after the last change. A smoother cannot take a point back, so it starts anew."""
        if self.smoother and self.smoother.stale:
            points, ids = self.points, self.points.ids()
            self.smoother.relearn(
                points.inputs_at(ids), self.actions_at(ids), points.weights_at(ids)
            )

    def _changed(self) -> None:
        if self.smoother:
            self.smoother.stale = True

    def _measure_spacing(self) -> None:
        stored = self.points.ids()
        sample = stored[:: 1 + len(stored) // SPACING_SAMPLE]
        self.spacing = fit_spacing(self.points.spacing(sample, NEAR_IN_TIME))
        if len(self) == self.recipe.capacity:  # so some points were dropped
            self._changed()

    def _smooth(self, warped: Rows, actions: Rows) -> bool:
        """Overwrite all but the labels with the smoother's answer. False if it has none."""
        if not self.smoother:
            return True
        smoothed = self.smoother.predict(warped)
        smoothed[..., self._discrete] = actions[..., self._discrete]
        answered = np.isfinite(smoothed)
        np.copyto(actions, smoothed, where=answered)
        return bool(answered.all())

    def _allow(self, taught: Rows) -> None:
        if len(taught) > 2:  # for a tick's two rows, NumPy would be the slower
            taught = np.array([taught.min(axis=0), taught.max(axis=0)])
        for row in taught.tolist():
            if not all(low <= x <= high for x, (low, high) in zip(row, self.limits, strict=True)):
                self.limits = [
                    (max(min(x, low), each.low), min(max(x, high), each.high))
                    for each, x, (low, high) in zip(
                        self.task.actions, row, self.limits, strict=True
                    )
                ]
