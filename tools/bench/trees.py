"""The peers' k-d trees, at each of the settings that is fastest somewhere."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from pykdtree.kdtree import KDTree as PyKDTree  # pyright: ignore[reportMissingImports]
from scipy.spatial import cKDTree  # pyright: ignore[reportAttributeAccessIssue]


@dataclass(frozen=True)
class TreeKind:
    build: Callable[[Any], Any]
    dtype: type


TREES = {
    "pykdtree (leaf 16)": TreeKind(partial(PyKDTree, leafsize=16), np.float32),
    "pykdtree (leaf 64)": TreeKind(partial(PyKDTree, leafsize=64), np.float32),
    "SciPy (median)": TreeKind(partial(cKDTree, leafsize=16), np.float64),
    "SciPy (midpoint)": TreeKind(partial(cKDTree, leafsize=48, balanced_tree=False), np.float64),
}
