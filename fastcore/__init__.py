"""Learners in fixed memory."""

from ._core import (
    SOGP,
    VECTOR_PATH,
    VECTOR_PATHS,
    LocalLinear,
    NeighborIndex,
    NeighborModel,
    WeightedAverage,
)

__all__ = [
    "SOGP",
    "VECTOR_PATH",
    "VECTOR_PATHS",
    "LocalLinear",
    "NeighborIndex",
    "NeighborModel",
    "WeightedAverage",
]
