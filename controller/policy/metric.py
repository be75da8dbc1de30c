"""What "near" means for a skill, and how an imported log sets it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..arrays import Mask, Rows
from ..tasks.spec import TaskSpec
from .countdown import Countdown
from .frames import with_mirror
from .recipe import Recipe
from .rehearsal import AVERAGE, FLAT, PATCH, PLANE
from .sample import Sample
from .warp import RankWarp, SlantWarp

Bend = Callable[[Rows], Rows]

# An input that barely moved in the demonstrations would otherwise have its noise magnified.
LEAST_SPREAD = 0.02  # of its declared range
SPREAD_WITHOUT_DATA = 0.15
IDLE_SCALE = 0.25  # of its declared range, for an input with no emphasis that has not moved

FINEST = 1e-12  # a column that varies by less holds only rounding errors
LEAST_FRAMES = 12
BEND_COST = 0.03  # a warp takes time on each tick, and may bend straight lines
FLATTERY = 2.0  # share of the error, for each weight fitted to one frame
ECHO_WEIGHT = 0.05  # so light that the ridge also holds its slope down
MOST_SLANTED_INPUTS = 128
ALONG_BORDER = 0.05  # what distance along a slanting border counts for
WIDE, MOST_NEIGHBORS = 512, 4096
TICK_WORK = 8_000_000  # neighbours times inputs squared


@dataclass(frozen=True, eq=False)
class Metric:
    scales: Rows  # how long a unit of distance is along each warped input
    neighbors: int
    ridge: float
    bend: Bend | None = None
    countdowns: tuple[Countdown, ...] = ()  # only of a metric with no bend

    def __post_init__(self) -> None:
        np.maximum(self.scales, FINEST, out=self.scales)

    def warp(self, observations: Rows) -> Rows:
        """One observation or rows of them, as the model stores and compares them."""
        return observations if self.bend is None else self.bend(observations)


class _Candidate(NamedTuple):
    bend: Bend | None
    scales: Rows
    cost: float  # the share of the error that it must save
    starts: tuple[tuple[int, int], ...]


def fit_metric(task: TaskSpec, recipe: Recipe, observations: Rows, actions: Rows) -> Metric:
    """For the least error on a log: frames in the order of time, of which there may be none."""
    free = np.array([feature.emphasis is None for feature in task.features])
    if not free.any():
        return Metric(declared_scales(task, observations), recipe.neighbors, recipe.ridge)
    if len(observations) < LEAST_FRAMES:
        scales = np.where(
            free, IDLE_SCALE * declared_ranges(task), declared_scales(task, observations)
        )
        return Metric(scales, recipe.neighbors, recipe.ridge)
    sample = Sample(task, observations, actions)
    # An input that has not moved yet may still matter, as much as if nothing had been shown.
    spreads = np.where(sample.moved, sample.spreads, IDLE_SCALE * declared_ranges(task))
    spreads = np.where(free, spreads, declared_scales(task, observations[sample.frames]))
    free &= sample.moved
    if not free.any() or not sample.y.size:
        return Metric(spreads, recipe.neighbors, recipe.ridge)

    most = max(TICK_WORK // len(free) ** 2, recipe.neighbors)
    trials = []
    for candidate in _candidates(task, sample, spreads, free):
        warped = sample.x if candidate.bend is None else candidate.bend(sample.x)
        rehearsal = sample.rehearse(warped / candidate.scales, most)
        trials.append((rehearsal.first_look(candidate.starts), candidate, rehearsal))
    start, best, rehearsal = min(trials, key=lambda trial: trial[0].loss + trial[1].cost)
    neighbors, ridge = rehearsal.settle(start)
    stored = min(len(observations) * (1 + task.mirror), recipe.capacity)
    if neighbors >= min(WIDE, rehearsal.rows / 3):  # as good as one plane, which every point helps
        neighbors = min(4 * neighbors, most, MOST_NEIGHBORS)
    elif stored > rehearsal.rows:
        neighbors = min(round(neighbors * (stored / rehearsal.rows) ** 0.4), most)
    unit = rehearsal.unit()
    return Metric(unit * best.scales, neighbors, ridge / unit**2, best.bend)


def _candidates(task: TaskSpec, sample: Sample, spreads: Rows, free: Mask) -> Iterator[_Candidate]:
    echoes, needless = sample.echoes()
    standard, moved = (sample.x - sample.centres) / spreads, sample.moved
    capped, weighed = echoes | ~free, moved & ~needless
    plain = np.where(free & needless, ECHO_WEIGHT, 1.0)
    # Weights are fitted to the frames that then judge them, and so seem better than they are.
    flattery = FLATTERY * free.sum() / len(sample.x)

    def learned(x: Rows) -> Rows:
        weights = np.ones(len(free))
        weights[weighed] = sample.weigh(x[:, weighed], capped[weighed])
        weights = np.abs(with_mirror(task, weights[None], task.features)).mean(axis=0)
        return np.where(free & ~needless, weights / weights[weighed].max(), plain)

    yield _Candidate(None, spreads / plain, 0.0, (PATCH, PLANE, FLAT))
    yield _Candidate(None, spreads / learned(standard), flattery, (AVERAGE, PATCH))
    ranks = RankWarp(sample.x, spreads, free)
    yield _Candidate(ranks, 1 / learned(ranks(sample.x)), flattery + BEND_COST, (AVERAGE, PATCH))
    yield _Candidate(ranks, 1 / plain, BEND_COST, (AVERAGE,))
    # A vote has no slopes, so it follows a slanting border only if distance is taken across it.
    if sample.classes and 1 < np.sum(~capped) <= MOST_SLANTED_INPUTS:
        directions = sample.borders(~capped)
        weights = np.where(capped, 1.0, ALONG_BORDER / np.sqrt(np.sum(~capped)))
        weights[capped & free] = np.linalg.norm(directions, axis=1).max()
        slant = SlantWarp(sample.centres, spreads, directions, weights)
        yield _Candidate(slant, np.ones(len(free)), flattery + BEND_COST, (AVERAGE,))


def declared_ranges(task: TaskSpec) -> Rows:
    return np.array([feature.high - feature.low for feature in task.features])


def declared_scales(task: TaskSpec, observations: Rows) -> Rows:
    observations, ranges = with_mirror(task, observations, task.features), declared_ranges(task)
    spread = observations.std(axis=0) if len(observations) else SPREAD_WITHOUT_DATA * ranges
    emphasis = [feature.emphasis or 1.0 for feature in task.features]
    return np.maximum(spread, LEAST_SPREAD * ranges) / emphasis
