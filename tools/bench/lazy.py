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
from .options import Options
from .timing import OURS, ROUNDS, Calls, Row, check_agreement, race, slowest_call
from .trees import Search, build_searches, heat


def neighborhood(search: Search, query: Floats, k: int) -> tuple[Any, Floats]:
    distances, ids = search.query(query, k, *search.options)
    squared = distances[0].astype(np.float64) if search.squared else np.square(distances[0])
    return ids[0], np.exp((squared[0] - squared) * (2 / squared[-1]))


def weighted_average(search: Search, x: Floats, y: Floats, query: Floats) -> Floats:
    ids, w = neighborhood(search, query, 20)
    return w.dot(y.take(ids, 0)) / w.sum()


def local_linear(search: Search, x: Floats, y: Floats, query: Floats) -> Floats:
    ids, w = neighborhood(search, query, 40)
    offsets, shares = x.take(ids, 0), w / w.sum()
    centre = shares.dot(offsets)
    offsets -= centre
    weighted = offsets.T * w
    normal = weighted.dot(offsets)
    normal.flat[:: len(normal) + 1] += 0.1
    return (shares + dposv(normal, query[0] - centre)[1].dot(weighted)).dot(y.take(ids, 0))


def cases(options: Options) -> Iterator[Row]:
    rng = np.random.default_rng(2)
    learners: dict[Any, Callable[..., Floats]] = {
        WeightedAverage: weighted_average,
        LocalLinear: local_linear,
    }
    for size, dims in itertools.product((2_000, 100_000), (6, 22)):
        x = data.trajectory(rng, size, dims)
        y = data.targets(rng, x, 2)
        searches = build_searches(x)
        finalists = heat(searches, data.near(rng, x, 40)[:, None], 30)[1]
        for learner, peer in learners.items():
            case = f"{learner.__name__}: {size:,} x {dims}"
            model = learner(dims, 2, size)
            model.learn(x, y)
            queries = data.near(rng, x, 300 * ROUNDS)
            ours = [(q,) for q in queries]
            contestants: dict[str, Calls] = {OURS: (model.predict, ours)}
            for name in finalists:
                search = searches[name]
                predict = partial(peer, search, x, y)
                arguments = [(q[None],) for q in queries.astype(search.dtype)]
                theirs = [predict(*each) for each in arguments[:20]]
                check_agreement(case, model.predict(queries[:20]), theirs, 1e-4)
                contestants[f"{name} and NumPy"] = predict, arguments
            yield race(case, contestants).with_worst(slowest_call(lambda m=model: m.predict, ours))
            if learner is LocalLinear and size == 100_000:
                yield from upkeep(model, queries, data.targets(rng, queries, 2))


def upkeep(model: LocalLinear, x: Floats, y: Floats) -> Iterator[Row]:
    case, samples = f"{len(model):,} x {model.inputs}", list(zip(x, y, strict=True))
    worst = slowest_call(lambda: model.copy().learn, samples)
    yield race(f"learn when full: {case}", {OURS: (model.learn, samples)}).with_worst(worst)
    yield race(f"copy: {case}", {OURS: (model.copy, [()] * ROUNDS)})
