"""Learners in fixed memory."""

from ._core import (
    LWPR,
    SOGP,
    VECTOR_PATH,
    VECTOR_PATHS,
    Learner,
    LocalLinear,
    NeighborIndex,
    NeighborModel,
    WeightedAverage,
)
from .scales import Scales, fit_scales
from .self_scaled import SelfScaled

__all__ = [
    "LWPR",
    "SOGP",
    "VECTOR_PATH",
    "VECTOR_PATHS",
    "Learner",
    "LocalLinear",
    "NeighborIndex",
    "NeighborModel",
    "Scales",
    "SelfScaled",
    "WeightedAverage",
    "fit_scales",
]
