"""How far from its data a model may be asked to act (Argall et al., section 3.4)."""

import math
from dataclasses import dataclass

import numpy as np

from ..arrays import Rows

SUPPORT_KAPPA = 3  # deviations past the usual spacing at which support is 1
BINS = 50
ENOUGH_SPACINGS = 10
# More lessons shrink the spacing, but must not make the robot more timid. In input spreads.
LEAST_THRESHOLD = 1.2


@dataclass(frozen=True)
class Spacing:
    """The usual distance from a stored point to the nearest one from another time.

    The defaults serve until there are enough points to measure it.
    """

    mean: float = LEAST_THRESHOLD / 4
    deviation: float = LEAST_THRESHOLD / 4

    def threshold(self, kappa: float) -> float:
        return self.mean + kappa * self.deviation

    def kappa(self, distance: float) -> float:
        return (distance - self.mean) / self.deviation


def fit_spacing(distances: Rows) -> Spacing:
    """The paper's Poisson model, which has units only when it counts histogram bins."""
    distances = distances[np.isfinite(distances)]
    if len(distances) < ENOUGH_SPACINGS:
        return Spacing()
    width = float(distances.max()) / BINS
    mean_bin = float(np.ceil(distances / width).mean())
    width = max(width, LEAST_THRESHOLD / (mean_bin + SUPPORT_KAPPA * math.sqrt(mean_bin)))
    return Spacing(mean_bin * width, math.sqrt(mean_bin) * width)
