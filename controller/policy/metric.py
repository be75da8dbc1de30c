"""What "near" means for a skill, set from its first demonstrations."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..tasks.spec import TaskSpec
from .frames import with_mirror
from .recipe import Recipe

Rows = NDArray[np.float64]

# An input that barely moved in the demonstrations would otherwise have its noise magnified.
LEAST_SPREAD = 0.02  # of its declared range
SPREAD_WITHOUT_DATA = 0.15


@dataclass(frozen=True, eq=False)
class Metric:
    scales: Rows  # how long a unit of distance is along each warped input
    neighbors: int
    ridge: float

    def warp(self, observations: Rows) -> Rows:
        """One observation or rows of them, as the model stores and compares them."""
        return observations


def fit_metric(task: TaskSpec, recipe: Recipe, observations: Rows, actions: Rows) -> Metric:
    """From demonstrated frames in the order of time, of which there may be none."""
    observations = with_mirror(task, observations, task.features)
    ranges = np.array([feature.high - feature.low for feature in task.features])
    spread = observations.std(axis=0) if len(observations) else SPREAD_WITHOUT_DATA * ranges
    emphasis = [feature.emphasis or 1.0 for feature in task.features]
    scales = np.maximum(spread, LEAST_SPREAD * ranges) / emphasis
    return Metric(scales, recipe.neighbors, recipe.ridge)
