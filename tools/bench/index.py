"""The neighbour index, grown point by point, beside k-d trees built from all points at once."""

import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np

from ...fastcore import NeighborIndex
from . import data
from .timing import OURS, ROUNDS, Calls, Row, check_agreement, race, time_calls
from .trees import TREES

SIZES = [2_000, 100_000, 1_000_000]
SECONDS_A_ROUND = 0.006  # for the slowest peer; sets the number of queries


def cases() -> Iterator[Row]:
    rng = np.random.default_rng(1)
    for size, dims in itertools.product(SIZES, (6, 22)):
        shapes = [data.trajectory, data.uniform, data.duplicates]
        for shape in shapes[: 1 if size == SIZES[-1] else None]:
            points = shape(rng, size, dims)
            index = NeighborIndex(dims, size)
            index.add(points)
            trees = {name: kind.build(points.astype(kind.dtype)) for name, kind in TREES.items()}
            spreads = {"near": 0.05}
            if shape is data.trajectory and size < SIZES[-1]:
                spreads["far"] = 1.0
            for (where, spread), k in itertools.product(spreads.items(), (1, 16)):
                case = f"{size:,} x {dims}, {shape.__name__}, {where}, k = {k}"
                yield from queries(case, index, trees, data.near(rng, points, 14_000, spread), k)
    for dims in (6, 22):
        yield from additions(data.trajectory(rng, 100_000 + 50 * ROUNDS, dims))


def queries(
    case: str, index: NeighborIndex, trees: dict[str, Any], x: data.Floats, k: int
) -> Iterator[Row]:
    slowest = 0.0
    for name, tree in trees.items():
        sample = x[-8:].astype(TREES[name].dtype)
        check_agreement(case, index.query(sample, k)[0], tree.query(sample, k)[0], 1e-5)
        slowest = max(slowest, time_calls(tree.query, [(sample, k)]) / len(sample))
    count = int(np.clip(SECONDS_A_ROUND / slowest, 16, len(x) // (2 * ROUNDS)))
    one_by_one, batches = x[: 2 * ROUNDS * count].reshape(2, ROUNDS, count, -1)

    single: dict[str, Calls] = {OURS: (index.query, [(row, k) for row in np.vstack(one_by_one)])}
    batched: dict[str, Calls] = {OURS: (index.query, [(rows, k) for rows in batches])}
    for name, tree in trees.items():
        rows = np.vstack(one_by_one).astype(TREES[name].dtype)
        single[name] = tree.query, [(row, k) for row in rows]
        batched[name] = tree.query, [(rows, k) for rows in batches.astype(TREES[name].dtype)]
        if name.startswith("pykdtree"):
            single[name] = tree.query, [(row[None], k) for row in rows]
    yield race(f"one query: {case}", single)
    yield race(f"batched: {case}", batched, items=count)


def additions(points: data.Floats) -> Iterator[Row]:
    old, new = np.split(points, [100_000])
    dims = points.shape[1]
    # The least of three identical runs leaves out interruptions, and keeps every real cost.
    runs = []
    for _ in range(3):
        index = NeighborIndex(dims, len(points))
        runs.append([time_calls(index.add, [(point,)]) for point in old])
    yield Row(f"slowest of 100,000 insertions, {dims} dimensions", float(np.min(runs, 0).max()))

    index = NeighborIndex(dims, len(points))
    index.add(old)
    contestants: dict[str, Calls] = {OURS: (index.add, [(p,) for p in np.split(new, ROUNDS)])}
    for name, kind in TREES.items():
        contestants[name] = kind.build, [(points[:100_050].astype(kind.dtype),)] * ROUNDS
    yield race(f"add 50 to 100,000 x {dims}", contestants)
