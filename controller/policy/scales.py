"""How long a unit of distance is along each input."""

import numpy as np
from numpy.typing import NDArray

from ..tasks.spec import TaskSpec

# An input that barely moved in the demonstrations would otherwise have its noise magnified.
LEAST_SPREAD = 0.02  # of its declared range
SPREAD_WITHOUT_DATA = 0.15


def input_scales(task: TaskSpec, observations: NDArray[np.float64]) -> NDArray[np.float64]:
    """Each input's spread in the demonstrations, divided by its emphasis."""
    ranges = np.array([feature.high - feature.low for feature in task.features])
    spread = observations.std(axis=0) if len(observations) else SPREAD_WITHOUT_DATA * ranges
    emphasis = [feature.emphasis for feature in task.features]
    return np.maximum(spread, LEAST_SPREAD * ranges) / emphasis
