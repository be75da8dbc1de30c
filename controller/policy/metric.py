"""What "near" means for a skill, set from its first demonstrations."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import numpy as np

from ..tasks.spec import TaskSpec
from .frames import with_mirror
from .recipe import Recipe
from .rehearsal import AVERAGE, FLAT, PATCH, PLANE
from .relevance import Mask, Rows
from .sample import Sample
from .warp import RankWarp, SlantWarp

Bend = Callable[[Rows], Rows]

# An input that barely moved in the demonstrations would otherwise have its noise magnified.
LEAST_SPREAD = 0.02  # of its declared range
SPREAD_WITHOUT_DATA = 0.15
# For inputs with no emphasis, in declared ranges. A teacher keeps an input closer to its usual
# value than the learner will, and that must not read as a lack of support.
IDLE_SCALE, LEAST_DRIVEN_SCALE = 0.25, 0.08

LEAST_FRAMES = 12
UNBENT = 2  # the first candidates, whose scales are in the inputs' own units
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

    def warp(self, observations: Rows) -> Rows:
        """One observation or rows of them, as the model stores and compares them."""
        return observations if self.bend is None else self.bend(observations)


class _Candidate(NamedTuple):
    bend: Bend | None
    scales: Rows
    cost: float  # the share of the error that it must save
    starts: tuple[tuple[int, int], ...]


def fit_metric(
    task: TaskSpec, recipe: Recipe, observations: Rows, actions: Rows, stride: int = 1
) -> Metric:
    """From frames in the order of time, of which there may be none.

    A log is stored whole, and fitted for the least error. Demonstrations, of which one frame in
    `stride` is stored, are fitted for driving: see docs/self-set-scales.md.
    """
    free = np.array([feature.emphasis is None for feature in task.features])
    if not free.any():
        return Metric(_declared_scales(task, observations), recipe.neighbors, recipe.ridge)
    kept, demonstrated = len(observations) // stride, stride > 1
    if len(observations) < LEAST_FRAMES:
        scales = np.where(free, IDLE_SCALE * _ranges(task), _declared_scales(task, observations))
        return Metric(scales, recipe.neighbors, recipe.ridge)
    sample = Sample(task, observations, actions, kept)
    # An input that has not moved yet may still matter, as much as if nothing had been shown.
    spreads = np.where(sample.moved, sample.spreads, IDLE_SCALE * _ranges(task))
    spreads = np.where(free, spreads, _declared_scales(task, observations[sample.frames]))
    least = np.zeros(len(free))
    if demonstrated:
        still = sample.spreads < LEAST_SPREAD * _ranges(task)
        least = free * _ranges(task) * np.where(still, IDLE_SCALE, LEAST_DRIVEN_SCALE)
    free &= sample.moved
    if not free.any() or not sample.y.size:
        return Metric(np.maximum(spreads, least), recipe.neighbors, recipe.ridge)

    most = recipe.neighbors if demonstrated else max(TICK_WORK // len(free) ** 2, recipe.neighbors)
    echoes, needless = sample.echoes()
    # With an echo in view, copying it beats every setting that would drive well.
    judged = ~(needless & demonstrated)
    candidates = _candidates(task, sample, spreads, free, echoes, needless)
    trials = []
    for candidate in islice(candidates, UNBENT if demonstrated else None):
        scales = np.maximum(candidate.scales, least)
        warped = sample.x if candidate.bend is None else candidate.bend(sample.x)
        rehearsal = sample.rehearse((warped / scales)[:, judged], most)
        trials.append(
            (rehearsal.first_look(candidate.starts), candidate._replace(scales=scales), rehearsal)
        )
    start, best, rehearsal = min(trials, key=lambda trial: trial[0].loss + trial[1].cost)
    neighbors, ridge = rehearsal.settle(start)
    stored = min(kept * (1 + task.mirror), recipe.capacity)
    if neighbors >= min(WIDE, rehearsal.rows / 3):  # as good as one plane, which every point helps
        neighbors = min(4 * neighbors, most, MOST_NEIGHBORS)
    elif stored > rehearsal.rows:
        neighbors = min(round(neighbors * (stored / rehearsal.rows) ** 0.4), most)
    unit = rehearsal.unit()
    return Metric(unit * best.scales, neighbors, ridge / unit**2, best.bend)


def _candidates(
    task: TaskSpec, sample: Sample, spreads: Rows, free: Mask, echoes: Mask, needless: Mask
) -> Iterator[_Candidate]:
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


def _ranges(task: TaskSpec) -> Rows:
    return np.array([feature.high - feature.low for feature in task.features])


def _declared_scales(task: TaskSpec, observations: Rows) -> Rows:
    observations, ranges = with_mirror(task, observations, task.features), _ranges(task)
    spread = observations.std(axis=0) if len(observations) else SPREAD_WITHOUT_DATA * ranges
    emphasis = [feature.emphasis or 1.0 for feature in task.features]
    return np.maximum(spread, LEAST_SPREAD * ranges) / emphasis
