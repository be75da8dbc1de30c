"""SOGP at its capacity, beside the same steps through SciPy's BLAS."""

import itertools
from collections.abc import Iterator

import numpy as np

from ...fastcore import SOGP
from . import data
from .blas_sogp import BlasSOGP
from .options import Options
from .timing import OURS, ROUNDS, Row, check_agreement, race, slowest_call, tick_seconds

PEER = "SciPy BLAS"
UPDATES_A_ROUND = {100: 400, 500: 60, 2000: 5}


def cases(options: Options) -> Iterator[Row]:
    for capacity, (inputs, outputs) in itertools.product(UPDATES_A_ROUND, [(6, 2), (30, 23)]):
        yield from beside_blas(capacity, inputs, outputs)
    for capacity in (3000, 5000) if options.long else (3000,):
        yield large(capacity)


def beside_blas(capacity: int, inputs: int, outputs: int) -> Iterator[Row]:
    case, count = f"P = {capacity}, {inputs} in, {outputs} out", UPDATES_A_ROUND[capacity] * ROUNDS
    samples = data.novel_samples(capacity + count, inputs, outputs)
    ours, peer = SOGP(inputs, outputs, capacity), BlasSOGP(inputs, outputs, capacity, 0.1)
    for sample in samples[:capacity]:
        ours.learn(*sample)
        peer.learn(*sample)
    timed = samples[capacity:]
    worst = slowest_call(lambda: ours.copy().learn, timed)
    # Reading and writing as many bytes as the two triangles, and nothing else.
    memory = np.ones(capacity * capacity)
    sweeps = np.negative, [(memory, memory)] * count
    row = race("", {OURS: (ours.learn, timed), PEER: (peer.learn, timed), "sweep": sweeps})
    note = f"{row.peers.pop('sweep') / row.seconds:.0%} of memory bandwidth"
    yield Row(f"full update: {case}", row.seconds, row.peers, note, worst)

    x, out = data.near(np.random.default_rng(4), ours.basis(), 500), np.empty(outputs)
    room = np.empty((2, len(x), capacity + 1))
    means, variances = peer.predict_rows(x, room)
    check_agreement(case, ours.predict(x), means, 1e-6 * abs(means).max())
    check_agreement(case, ours.variance(x), variances, 1e-6)
    check_agreement(case, ours.assess(x[0], out), peer.predict(x[0])[1], 1e-6)
    rows = np.resize(x, (count, inputs))
    yield race(
        f"mean and variance: {case}",
        {
            OURS: (ours.assess, [(row, out) for row in rows]),
            PEER: (peer.predict, [(row,) for row in rows]),
        },
    )
    yield race(
        f"batched mean and variance: {case}",
        {OURS: (ours.posterior, [(x,)] * ROUNDS), PEER: (peer.predict_rows, [(x, room)] * ROUNDS)},
        items=len(x),
    )


def large(capacity: int) -> Row:
    samples = data.novel_samples(capacity + 3 * ROUNDS, 30, 23)
    model = SOGP(30, 23, capacity)
    for sample in samples[:capacity]:
        model.learn(*sample)
    seconds = tick_seconds(model, samples[capacity:])
    note = f"{30 * seconds:.0%} of a core at 30 Hz"
    return Row(f"predict and update: P = {capacity}, 30 in, 23 out", seconds, note=note)
