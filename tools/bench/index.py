"""The neighbour index, grown point by point, beside searches built from all points at once."""

import itertools
from collections.abc import Iterator

import numpy as np

from ...fastcore import NeighborIndex
from . import data
from .data import Floats
from .options import Options
from .timing import OURS, ROUNDS, Calls, Row, check_agreement, race, slowest_call, time_calls
from .trees import TREES, Search, build_searches, heat

MOST_QUERIES = 1000  # in a round
LEAST_BATCH = 128  # which faiss needs to reach its speed
SECONDS_A_ROUND = 0.004  # for the quickest peer; sets the number of queries


def cases(options: Options) -> Iterator[Row]:
    rng = np.random.default_rng(1)
    if options.log:
        readings = data.read_log(options.log)
        for dims in sorted({min(dims, readings.shape[1]) for dims in (6, 22)}):
            yield from searches(rng, "real log", readings[:, :dims])
    sizes = [2_000, 100_000, 1_000_000] if options.long else [2_000, 100_000]
    shapes = [data.trajectory, data.uniform, data.duplicates]
    for size, dims, shape in itertools.product(sizes, (6, 22), shapes):
        yield from searches(rng, shape.__name__, shape(rng, size, dims))
    for dims in (6, 22):
        yield from additions(data.trajectory(rng, 100_000 + 50 * ROUNDS, dims))


def searches(rng: np.random.Generator, name: str, points: Floats) -> Iterator[Row]:
    size, dims = points.shape
    index = NeighborIndex(dims, size)
    index.add(points)  # which inserts them one at a time
    peers = build_searches(points)
    for (where, spread), k in itertools.product({"near": 0.05, "far": 1.0}.items(), (1, 16)):
        case = f"{size:,} x {dims}, {name}, {where}, k = {k}"
        x = data.near(rng, points, 2 * ROUNDS * MOST_QUERIES, spread)
        check_answers(case, points, index, peers, x[-4:], k)
        yield from queries(case, index, peers, x, k)


def check_answers(
    case: str, points: Floats, index: NeighborIndex, peers: dict[str, Search], x: Floats, k: int
) -> None:
    """By the true distances of the points named, since ties may name different ones."""
    ours = np.square(index.query(x, k)[0])
    for name, peer in peers.items():
        ids = peer.query(x.astype(peer.dtype), k, *peer.options)[1].reshape(len(x), k)
        theirs = np.square(points[ids] - x[:, None]).sum(axis=2)
        check_agreement(f"{case}, {name}", ours, theirs, 1e-4 * (1 + ours.max()))


def queries(
    case: str, index: NeighborIndex, peers: dict[str, Search], x: Floats, k: int
) -> Iterator[Row]:
    singles, rows = np.split(x, 2)
    quickest, finalists = heat(peers, singles[-12:, None], k)
    singles = singles[: ROUNDS * int(np.clip(SECONDS_A_ROUND / quickest, 8, MOST_QUERIES))]
    ours = [(row, k) for row in singles]
    contestants = {name: peers[name].calls(singles[:, None], k) for name in finalists}
    row = race(f"one query: {case}", {OURS: (index.query, ours), **contestants})
    yield row.with_worst(slowest_call(lambda: index.query, ours))

    # Only faiss gains much from a larger batch, so it always races.
    quickest, finalists = heat(peers, rows[-24:].reshape(2, 12, -1), k)
    count = int(np.clip(12 * SECONDS_A_ROUND / quickest, LEAST_BATCH, MOST_QUERIES))
    batches = rows[: ROUNDS * count].reshape(ROUNDS, count, -1)
    contestants = {name: peers[name].calls(batches, k) for name in [*finalists, "faiss flat"]}
    ours = [(batch, k) for batch in batches]
    yield race(f"batched: {case}", {OURS: (index.query, ours), **contestants}, items=count)


def additions(points: Floats) -> Iterator[Row]:
    old, new = np.split(points, [100_000])
    dims = points.shape[1]
    index, each = NeighborIndex(dims, len(points)), [(point,) for point in old]
    worst = slowest_call(lambda: NeighborIndex(dims, len(points)).add, each)
    yield Row(f"one insertion: up to 100,000 x {dims}", time_calls(index.add, each), worst=worst)

    contestants: dict[str, Calls] = {OURS: (index.add, [(p,) for p in np.split(new, ROUNDS)])}
    for name, build in TREES.items():
        contestants[name] = build, [(points[:100_050].astype(np.float32),)] * ROUNDS
    yield race(f"add 50 points: to 100,000 x {dims}", contestants)
