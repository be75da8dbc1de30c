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

__all__ = [
    "LWPR",
    "SOGP",
    "VECTOR_PATH",
    "VECTOR_PATHS",
    "Learner",
    "LocalLinear",
    "NeighborIndex",
    "NeighborModel",
    "WeightedAverage",
]
