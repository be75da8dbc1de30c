"""The learners that keep no samples, SOGP and LWPR, as a skill uses them."""

import copy
from collections.abc import Callable
from functools import partial
from typing import Self

import numpy as np

from ...fastcore import LWPR, SOGP
from ..arrays import Rows
from .metric import FINEST, Metric
from .recipe import Recipe

SOGP_WIDTH, LWPR_WIDTH = 2.0, 0.5  # in spreads of the demonstrations
# The metric's ridge says how far slopes are to be doubted, and so serves as the SOGP's noise.
LEAST_NOISE, MOST_NOISE = 0.01, 0.1
LWPR_CUTOFF = 1e-20  # a new field reaches 4.8 spreads, past where the robot stops anyway
# A field predicts only after dozens of updates, so a small skill is learned several times over.
LWPR_UPDATES, MOST_PASSES = 20_000, 100


class Smoother:
    """Learns actions less their mean, to which an SOGP returns far from its data."""

    def __init__(self, build: Callable[[], SOGP | LWPR], centre: Rows) -> None:
        self._build, self._centre = build, centre
        self.learner = build()
        self.stale = False  # `relearn` would give another learner

    @classmethod
    def of(cls, recipe: Recipe, metric: Metric, shown: Rows) -> Self | None:
        sizes = len(metric.scales), shown.shape[1], recipe.bases
        if recipe.learner == "sogp":
            noise = min(max(metric.ridge, LEAST_NOISE), MOST_NOISE)
            build = partial(SOGP, *sizes, length_scale=SOGP_WIDTH * metric.scales, noise=noise)
        elif recipe.learner == "lwpr":
            spreads = shown.std(axis=0, dtype=np.float64)
            scales = {
                "length_scale": metric.scales,
                "output_scale": np.where(spreads > FINEST, spreads, 1),
            }
            build = partial(LWPR, *sizes, LWPR_WIDTH**-2, cutoff=LWPR_CUTOFF, **scales)
        else:
            return None
        return cls(build, shown.mean(axis=0, dtype=np.float64))

    def copy(self) -> Self:
        twin = copy.copy(self)
        twin.learner = self.learner.copy()
        return twin

    def learn(self, observations: Rows, actions: Rows, weights: Rows | float) -> None:
        """At once, in the order given."""
        if isinstance(self.learner, LWPR):
            self.stale = True
        elif self.stale:
            return
        self.learner.learn(observations, actions - self._centre, weights)

    def relearn(self, observations: Rows, actions: Rows, weights: Rows) -> None:
        """From all the stored points.

        LWPR takes its samples for independent, and a stream in the order of time leads it astray.
        It gets them in a shuffled order, which depends on their number alone.
        """
        self.learner, self.stale, order = self._build(), False, np.s_[:]
        if isinstance(self.learner, LWPR):
            count, shuffled = len(actions), np.random.RandomState(0).permutation  # a frozen stream
            passes = min(1 + LWPR_UPDATES // max(count, 1), MOST_PASSES)
            order = np.concatenate([shuffled(count) for _ in range(passes)])
        self.learner.learn(observations[order], actions[order] - self._centre, weights[order])

    def predict(self, observations: Rows) -> Rows:
        """NaN where LWPR has no support."""
        return self.learner.predict(observations) + self._centre
