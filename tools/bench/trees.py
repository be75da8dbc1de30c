"""The peers' exact neighbour searches, at each of the settings that is fastest somewhere."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import faiss
import napf
import numpy as np
from pykdtree.kdtree import KDTree as PyKDTree  # pyright: ignore[reportMissingImports]
from scipy.spatial import cKDTree  # pyright: ignore[reportAttributeAccessIssue]

from .data import Floats
from .timing import Calls, time_calls

HOPELESS = 2.5  # a peer this many times slower than the quickest in a heat does not race


@dataclass(frozen=True)
class Search:
    """`query(rows, k, *options)` returns distances, `squared` or not, and ids."""

    query: Callable[..., Any]
    options: tuple[Any, ...] = ()
    squared: bool = True
    dtype: type = np.float32

    def calls(self, batches: Floats, k: int) -> Calls:
        return self.query, [(rows, k, *self.options) for rows in batches.astype(self.dtype)]


def pykdtree(points: Any, leaf: int) -> Search:
    return Search(PyKDTree(points, leafsize=leaf).query, (0, None, True))


def nanoflann(points: Any, leaf: int) -> Search:
    tree: Any = napf.KDT(points, leaf_size=leaf).core_tree  # quicker than its Python wrapper
    return Search(tree.knn_search, (1,))


def scipy(points: Any, leaf: int, balanced: bool) -> Search:
    tree = cKDTree(points, leafsize=leaf, balanced_tree=balanced)
    return Search(tree.query, squared=False, dtype=np.float64)


def faiss_flat(points: Any) -> Search:
    # By default only a very large batch goes through BLAS, which is quicker for ours too.
    faiss.cvar.distance_compute_blas_threshold = 100
    index: Any = faiss.IndexFlatL2(points.shape[1])
    index.add(points)
    return Search(index.search)


# Each takes single-precision points.
TREES: dict[str, Callable[[Any], Search]] = {
    "pykdtree (leaf 16)": partial(pykdtree, leaf=16),
    "pykdtree (leaf 64)": partial(pykdtree, leaf=64),
    "napf (leaf 10)": partial(nanoflann, leaf=10),
    "napf (leaf 40)": partial(nanoflann, leaf=40),
    "SciPy (median)": partial(scipy, leaf=16, balanced=True),
    "SciPy (midpoint)": partial(scipy, leaf=48, balanced=False),
}


def build_searches(points: Floats) -> dict[str, Search]:
    single = points.astype(np.float32)
    return {name: build(single) for name, build in (TREES | {"faiss flat": faiss_flat}).items()}


def heat(peers: dict[str, Search], batches: Floats, k: int) -> tuple[float, list[str]]:
    """The quickest peer's seconds a call, and those who might win."""
    times = {
        name: min(time_calls(*peer.calls(half, k)) for half in np.split(batches, 2))
        for name, peer in peers.items()
    }
    quickest = min(times.values())
    return quickest, [name for name in peers if times[name] < HOPELESS * quickest]
