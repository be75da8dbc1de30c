"""What "near" means for a skill, set from its first demonstrations."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from ...fastcore.scales import OUTLIER_SPREADS, standardise
from ..tasks.spec import TaskSpec
from .frames import with_mirror
from .recipe import Recipe
from .rehearsal import Rehearsal
from .relevance import find_echoes, learn_weights
from .warp import RankWarp

Rows = NDArray[np.float64]
Mask = NDArray[np.bool_]

# An input that barely moved in the demonstrations would otherwise have its noise magnified.
LEAST_SPREAD = 0.02  # of its declared range
SPREAD_WITHOUT_DATA = 0.15

LEAST_FRAMES = 12
# These bound the time of a fit, however long and wide the log is.
MOST_FRAMES, MOST_VALUES, MOST_CLASSES, MOST_REHEARSED_INPUTS = 4500, 200_000, 16, 128
RANK_COST = 0.03  # the share of the error that ranks must save, since they bend straight lines


@dataclass(frozen=True, eq=False)
class Metric:
    scales: Rows  # how long a unit of distance is along each warped input
    neighbors: int
    ridge: float
    ranks: RankWarp | None = None

    def warp(self, observations: Rows) -> Rows:
        """One observation or rows of them, as the model stores and compares them."""
        return observations if self.ranks is None else self.ranks(observations)


def fit_metric(
    task: TaskSpec, recipe: Recipe, observations: Rows, actions: Rows, stride: int = 1
) -> Metric:
    """From demonstrated frames in the order of time, of which there may be none.

    The model will store about one frame in `stride`.
    """
    free = np.array([feature.emphasis is None for feature in task.features])
    if not free.any() or len(observations) < LEAST_FRAMES:
        return _declared(task, recipe, observations)
    sample = _Sample(task, observations, actions)
    declared = _declared(task, recipe, observations[sample.frames])
    standard, centres, spreads = standardise(sample.x)
    moved = np.ptp(standard, axis=0) > 0
    # An input that has not moved yet may still matter, as much as if nothing had been shown.
    idle = _declared(task, recipe, observations[:0]).scales
    declared = replace(declared, scales=np.where(free & ~moved, idle, declared.scales))
    if not (free & moved).any() or not sample.y.size:
        return declared

    spreads = np.where(free & moved, spreads, declared.scales)
    ranks = RankWarp(sample.x, spreads, free & moved)
    views = {None: (sample.x - centres) / spreads, ranks: ranks(sample.x)}
    echoes = sample.echoes(standard)
    stored = min(len(observations) / stride * (1 + task.mirror), recipe.capacity)
    rehearsed = np.isin(sample.frames, sample.frames[:: max(1, round(len(sample.x) / stored))])
    trials = []
    for warp, x in views.items():
        learned = np.ones(len(free))
        learned[moved] = sample.weigh(x[:, moved], (echoes | ~free)[moved])[0]
        learned = np.abs(with_mirror(task, learned[None], task.features)).mean(axis=0)
        learned = np.where(free & moved, learned / learned[moved].max(), 1.0)
        for weights, cost in ((learned, 0.0), (np.ones(len(free)), 0.0)):
            rehearsal = sample.rehearse((x * weights)[:, moved], rehearsed)
            loss = rehearsal.first_look().loss + cost + (RANK_COST if warp else 0.0)
            trials.append((loss, warp, weights, rehearsal))
    _, warp, weights, rehearsal = min(trials, key=lambda trial: trial[0])
    neighbors, ridge = rehearsal.settle()
    # Among many inputs that matter, even a familiar frame is several spreads from any other.
    longest = max(1.0, float(np.linalg.norm(weights[moved])))
    unit = float(np.clip(np.quantile(rehearsal.gaps(), 0.8), 1.0, longest))
    scales = unit / weights * (spreads if warp is None else 1.0)
    return Metric(scales, neighbors, ridge / unit**2, warp)


def _declared(task: TaskSpec, recipe: Recipe, observations: Rows) -> Metric:
    observations = with_mirror(task, observations, task.features)
    ranges = np.array([feature.high - feature.low for feature in task.features])
    spread = observations.std(axis=0) if len(observations) else SPREAD_WITHOUT_DATA * ranges
    emphasis = [feature.emphasis or 1.0 for feature in task.features]
    scales = np.maximum(spread, LEAST_SPREAD * ranges) / emphasis
    return Metric(scales, recipe.neighbors, recipe.ridge)


class _Sample:
    """Frames from all through a log, with their mirror images, and the actions that vary."""

    def __init__(self, task: TaskSpec, observations: Rows, actions: Rows) -> None:
        most = min(MOST_FRAMES, MOST_VALUES // len(task.features)) // (1 + task.mirror)
        count = len(observations)
        frames = np.sort(np.random.default_rng(0).choice(count, min(count, most), replace=False))
        self.frames, self._actions = np.tile(frames, 1 + task.mirror), actions
        self.x = with_mirror(task, observations[frames], task.features)
        self._times = self.frames / count
        taught = with_mirror(task, actions[frames], task.actions)
        discrete = np.array([action.kind == "discrete" for action in task.actions])
        standard = standardise(taught)[0]
        varied = np.ptp(standard, axis=0) > 0
        self._numbers = standard[:, varied & ~discrete]
        self._classes = [_one_hot(labels) for labels in taught.T[varied & discrete]]
        self.y = np.hstack([self._numbers, *self._classes])
        widths = [1] * self._numbers.shape[1] + [each.shape[1] for each in self._classes]
        sources = np.r_[np.flatnonzero(varied & ~discrete), np.flatnonzero(varied & discrete)]
        self._action_of = np.repeat(sources, widths)
        self._unmirrored = len(frames)

    def echoes(self, x: Rows) -> Mask:
        """The inputs that follow an action, or move with one that the other inputs explain."""
        own = np.s_[: self._unmirrored]
        follows, resembles = find_echoes(x[own], self.frames[own], self._actions)
        suspects = follows | resembles.any(axis=1)
        if suspects.all() or (suspects == follows).all():
            return follows
        errors = self.weigh(x[:, ~suspects], np.zeros(np.sum(~suspects), bool))[1]
        explained = np.bincount(self._action_of, errors, resembles.shape[1]) < 0.6
        return follows | resembles[:, explained].any(axis=1)

    def weigh(self, x: Rows, capped: Mask) -> tuple[Rows, Rows]:
        x = x.clip(-OUTLIER_SPREADS, OUTLIER_SPREADS)
        return learn_weights(x, self.y, self._times, capped)

    def rehearse(self, x: Rows, rows: Mask) -> Rehearsal:
        widest = np.argsort(-x.std(axis=0), kind="stable")[:MOST_REHEARSED_INPUTS]
        classes = [each[rows] for each in self._classes]
        return Rehearsal(x[rows][:, widest], self._numbers[rows], classes, self._times[rows])


def _one_hot(labels: Rows) -> Rows:
    """A column for each of the commonest labels, with a variance of 1 in all."""
    values, counts = np.unique(labels, return_counts=True)
    columns = labels[:, None] == values[np.argsort(-counts, kind="stable")[:MOST_CLASSES]]
    return (columns - columns.mean(axis=0)) / np.sqrt(columns.var(axis=0).sum())
