"""The learners that keep no samples, SOGP and LWPR, as a skill uses them."""

import copy
from collections.abc import Callable
from functools import partial
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ...fastcore import LWPR, SOGP
from .metric import Metric
from .recipe import Recipe

Rows = NDArray[np.float64]

SOGP_WIDTH = 2.0  # in spreads of the demonstrations
LWPR_WIDTH = 1.0


class Smoother:
    """Learns actions less their mean, to which an SOGP returns far from its data."""

    def __init__(self, build: Callable[[], SOGP | LWPR], centre: Rows) -> None:
        self._build, self._centre = build, centre
        self.learner = build()
        self.stale = False  # the stored points have changed under it

    @classmethod
    def of(cls, recipe: Recipe, metric: Metric, shown: Rows) -> Self | None:
        sizes = len(metric.scales), shown.shape[1], recipe.bases
        if recipe.learner == "sogp":
            build = partial(SOGP, *sizes, length_scale=SOGP_WIDTH * metric.scales)
        elif recipe.learner == "lwpr":
            spreads = shown.std(axis=0, dtype=np.float64)
            scales = {"length_scale": metric.scales, "output_scale": np.where(spreads, spreads, 1)}
            build = partial(LWPR, *sizes, LWPR_WIDTH**-2, **scales)
        else:
            return None
        return cls(build, shown.mean(axis=0, dtype=np.float64))

    def copy(self) -> Self:
        twin = copy.copy(self)
        twin.learner = self.learner.copy()
        return twin

    def learn(self, observations: Rows, actions: Rows, weights: Rows | float) -> None:
        if not self.stale:
            self.learner.learn(observations, actions - self._centre, weights)

    def relearn(self, observations: Rows, actions: Rows, weights: Rows) -> None:
        self.learner, self.stale = self._build(), False
        self.learn(observations, actions, weights)

    def predict(self, observations: Rows) -> Rows:
        """NaN where LWPR has no support."""
        return self.learner.predict(observations) + self._centre
