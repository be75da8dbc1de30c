"""Tries the learner's settings on stretches of the demonstrations that it is not shown."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...fastcore import LocalLinear, WeightedAverage
from ...fastcore.scales import OUTLIER_SPREADS
from ..arrays import Rows

FOLDS, STRETCHES = 5, 20
NEIGHBORS = (4, 8, 16, 32, 64, 128, 256, 512, 1024)
RIDGES = (1e-6, 1e-4, 1e-3, 0.01, 0.1, 1.0, 10.0, 100.0)
# Places in those two lists: a local average, a local plane, nearly one plane, and a damped one.
AVERAGE, PATCH, PLANE, FLAT = (2, 5), (3, 3), (7, 2), (7, 6)
MOST_MOVES = 5
FAMILIAR = 0.8  # the share of held-out frames that lie within a unit of a shown one
# More neighbours dilute advice and slow the tick, and less ridge trusts slopes further.
NEIGHBORS_COST, SLOPES_COST = 0.003, 0.002  # in shares of the error, for each place
EXACT = 1e-6  # of an action's variance; errors below it are all as good
MOST_QUERIES, LEAST_QUERIES = 600, 30
WORK = 6e7  # multiplications for one trial


class Outcome(NamedTuple):
    loss: float
    place: tuple[int, int]


class Rehearsal:
    """`x` is scaled. `numbers` and each of `classes` (one-hot) have a variance of 1."""

    def __init__(self, x: Rows, numbers: Rows, classes: list[Rows], times: Rows, most: int) -> None:
        """`most` limits the neighbours."""
        self._counts = [each for each in NEIGHBORS if each < most] + [min(most, NEIGHBORS[-1])]
        self._counts = sorted(set(self._counts))
        self._x, self._numbers, self._classes = x, numbers, classes
        rows, inputs = x.shape
        self.rows = rows
        work = inputs * (rows + inputs * (100 + inputs / 6))
        count = int(np.clip(WORK / work, LEAST_QUERIES, MOST_QUERIES))
        # One wild action, missed by every setting, would hide all their differences.
        tame = np.flatnonzero((np.abs(numbers) <= OUTLIER_SPREADS).all(axis=1))
        asked = np.sort(np.random.default_rng(0).permutation(tame if len(tame) else rows)[:count])
        fold = (times * STRETCHES).astype(int) % FOLDS
        self._folds = [
            (fold != each, asked[fold[asked] == each]) for each in np.unique(fold[asked])
        ]
        self._asked = np.concatenate([asked for _, asked in self._folds])
        self._losses: dict[tuple[int, int], float] = {}

    def first_look(self, starts: Sequence[tuple[int, int]]) -> Outcome:
        last = len(self._counts) - 1
        return min(self._try((min(count, last), ridge)) for count, ridge in starts)

    def settle(self, best: Outcome) -> tuple[int, float]:
        """The neighbour count and ridge that no step to either side improves."""
        for _ in range(MOST_MOVES):
            before = best
            for more, stiffer in ((1, 0), (-1, 0), (0, 1), (0, -1)):
                count, ridge = best.place[0] + more, best.place[1] + stiffer
                if 0 <= count < len(self._counts) and 0 <= ridge < len(RIDGES):
                    best = min(best, self._try((count, ridge)))
            if best == before:
                break
        return self._counts[best.place[0]], RIDGES[best.place[1]]

    def unit(self) -> float:
        """A unit of distance: 1, unless so many inputs matter that familiar frames lie farther."""
        gaps = []
        for shown, asked in self._folds:
            model = WeightedAverage(self._x.shape[1], 1, len(self._x))
            model.learn(self._x[shown], self._x[shown, :1])
            gaps.append(model.support(self._x[asked]))
        whole = max(1.0, float(np.linalg.norm(self._x.std(axis=0))))
        return float(np.clip(np.quantile(np.concatenate(gaps), FAMILIAR), 1.0, whole))

    def _try(self, place: tuple[int, int]) -> Outcome:
        if place not in self._losses:
            neighbors, ridge, errors = self._counts[place[0]], RIDGES[place[1]], []
            if self._numbers.size:
                misses = self._misses(LocalLinear, self._numbers, neighbors, ridge=ridge)
                errors += list(misses)
            if self._classes:
                misses = self._misses(WeightedAverage, np.hstack(self._classes), neighbors)
                ends = np.cumsum([each.shape[1] for each in self._classes])
                errors += [each.sum() for each in np.split(misses, ends[:-1])]
            cost = NEIGHBORS_COST * place[0] - SLOPES_COST * place[1]
            self._losses[place] = float(np.log(np.add(errors, EXACT)).mean()) + cost
        return Outcome(self._losses[place], place)

    def _misses(self, learner: type, y: Rows, neighbors: int, **settings: float) -> Rows:
        guesses = []
        for shown, asked in self._folds:
            model = learner(self._x.shape[1], y.shape[1], len(y), neighbors, **settings)
            model.learn(self._x[shown], y[shown])
            guesses.append(model.predict(self._x[asked]))
        guesses = np.concatenate(guesses).clip(y.min(axis=0), y.max(axis=0))
        return np.square(guesses - y[self._asked]).mean(axis=0)
