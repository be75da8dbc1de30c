"""Learners in fixed memory."""

from ._core import (
    VECTOR_PATH,
    VECTOR_PATHS,
    LocalLinear,
    NeighborIndex,
    NeighborModel,
    WeightedAverage,
)

__all__ = [
    "VECTOR_PATH",
    "VECTOR_PATHS",
    "LocalLinear",
    "NeighborIndex",
    "NeighborModel",
    "WeightedAverage",
]
