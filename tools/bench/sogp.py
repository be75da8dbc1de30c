"""SOGP at its capacity, beside the same steps through SciPy's BLAS."""

import itertools
from collections.abc import Iterator

import numpy as np

from ...fastcore import SOGP
from . import data
from .blas_sogp import BlasSOGP
from .timing import OURS, ROUNDS, Row, check_agreement, race

PEER = "SciPy BLAS"
UPDATES_A_ROUND = {100: 400, 500: 60, 2000: 5}


def novel_samples(count: int, inputs: int, outputs: int) -> list[tuple[data.Floats, data.Floats]]:
    """Each is new and outweighs the old, so a full model swaps a vector: its dearest update."""
    rng = np.random.default_rng(3)
    x = data.uniform(rng, count, inputs) * 3 / inputs**0.5
    growth = np.geomspace(1, 1e14, count)[:, None]
    return list(zip(x, growth * rng.choice([-1, 1], (count, outputs)), strict=True))


def cases() -> Iterator[Row]:
    for capacity, (inputs, outputs) in itertools.product(UPDATES_A_ROUND, [(6, 2), (30, 23)]):
        yield from beside_blas(capacity, inputs, outputs)
    yield largest(3000)


def beside_blas(capacity: int, inputs: int, outputs: int) -> Iterator[Row]:
    case, count = f"P = {capacity}, {inputs} in, {outputs} out", UPDATES_A_ROUND[capacity] * ROUNDS
    samples = novel_samples(capacity + count, inputs, outputs)
    ours, peer = SOGP(inputs, outputs, capacity), BlasSOGP(inputs, outputs, capacity, 0.1)
    for sample in samples[:capacity]:
        ours.learn(*sample)
        peer.learn(*sample)
    timed = samples[capacity:]
    yield race(f"full update: {case}", {OURS: (ours.learn, timed), PEER: (peer.learn, timed)})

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
        f"the same, batched: {case}",
        {OURS: (ours.posterior, [(x,)] * ROUNDS), PEER: (peer.predict_rows, [(x, room)] * ROUNDS)},
        items=len(x),
    )


def largest(capacity: int) -> Row:
    samples = novel_samples(capacity + 3 * ROUNDS, 30, 23)
    model = SOGP(30, 23, capacity)
    for sample in samples[:capacity]:
        model.learn(*sample)
    # Reading and writing as many bytes as the two triangles, and nothing else.
    memory = np.ones(capacity * capacity)
    sweeps = [(memory, memory)] * (3 * ROUNDS)
    row = race("", {OURS: (model.learn, samples[capacity:]), "sweep": (np.negative, sweeps)})
    note = f"{30 * row.seconds:.0%} of a core at 30 Hz; {row.ratio:.0%} of NumPy's memory bandwidth"
    return Row(f"full update: P = {capacity}, 30 in, 23 out", row.seconds, note=note)
