"""One prediction of each lazy learner, beside the fastest tree and NumPy."""

import itertools
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from scipy.linalg.lapack import dposv  # pyright: ignore[reportAttributeAccessIssue]

from ...fastcore import LocalLinear, WeightedAverage
from . import data
from .data import Floats
from .timing import OURS, ROUNDS, Calls, Row, check_agreement, race
from .trees import TREES


def neighborhood(tree: Any, query: Floats, k: int) -> tuple[Any, Floats]:
    distances, ids = tree.query(query, k)
    squared = np.square(distances[0], dtype=np.float64)
    return ids[0], np.exp((squared[0] - squared) * (2 / squared[-1]))


def weighted_average(tree: Any, x: Floats, y: Floats, query: Floats) -> Floats:
    ids, w = neighborhood(tree, query, 20)
    return w.dot(y.take(ids, 0)) / w.sum()


def local_linear(tree: Any, x: Floats, y: Floats, query: Floats) -> Floats:
    ids, w = neighborhood(tree, query, 40)
    offsets, shares = x.take(ids, 0), w / w.sum()
    centre = shares.dot(offsets)
    offsets -= centre
    weighted = offsets.T * w
    normal = weighted.dot(offsets)
    normal.flat[:: len(normal) + 1] += 0.1
    return (shares + dposv(normal, query[0] - centre)[1].dot(weighted)).dot(y.take(ids, 0))


def cases() -> Iterator[Row]:
    rng = np.random.default_rng(2)
    learners: dict[Any, Callable[..., Floats]] = {
        WeightedAverage: weighted_average,
        LocalLinear: local_linear,
    }
    for size, dims in itertools.product((2_000, 100_000), (6, 22)):
        x = data.trajectory(rng, size, dims)
        y = data.targets(rng, x, 2)
        trees = {name: kind.build(x.astype(kind.dtype)) for name, kind in TREES.items()}
        for learner, peer in learners.items():
            case = f"{learner.__name__}: {size:,} x {dims}"
            model = learner(dims, 2, size)
            model.learn(x, y)
            queries = data.near(rng, x, 300 * ROUNDS)
            contestants: dict[str, Calls] = {OURS: (model.predict, [(q,) for q in queries])}
            for name, tree in trees.items():
                predict = partial(peer, tree, x, y)
                arguments = [(q[None],) for q in queries.astype(TREES[name].dtype)]
                theirs = [predict(*each) for each in arguments[:20]]
                check_agreement(case, model.predict(queries[:20]), theirs, 1e-4)
                contestants[f"{name} and NumPy"] = predict, arguments
            yield race(case, contestants)
            if learner is LocalLinear and size == 100_000:
                samples = list(zip(queries, data.targets(rng, queries, 2), strict=True))
                yield race(f"learn when full: {size:,} x {dims}", {OURS: (model.learn, samples)})
                yield race(f"copy: {size:,} x {dims}", {OURS: (model.copy, [()] * ROUNDS)})
