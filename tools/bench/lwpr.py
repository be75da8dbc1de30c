"""LWPR with one output, after its fields have matured, beside the same steps in NumPy."""

from collections.abc import Iterator

import numpy as np

from ...fastcore import LWPR
from . import data
from .numpy_lwpr import NumPyLWPR
from .options import Options
from .timing import OURS, ROUNDS, Row, check_agreement, race, slowest_call

# Inputs and init_d, chosen to give about 100 and 1,000 fields.
SETTINGS = [(6, 0.92), (6, 3.05), (21, 0.106), (21, 0.193)]
METRIC_RATE = 0.1  # slow enough to keep those counts
TRAINING = 4000


def problem(inputs: int) -> tuple[data.Floats, data.Floats]:
    rng = np.random.default_rng(5)
    x = data.uniform(rng, TRAINING + 50 * ROUNDS, inputs)
    return x, data.targets(rng, x, 1)


def cases(options: Options) -> Iterator[Row]:
    for inputs, init_d in SETTINGS:
        yield from beside_numpy(inputs, init_d)


def beside_numpy(inputs: int, init_d: float) -> Iterator[Row]:
    x, y = problem(inputs)
    ours = LWPR(inputs, 1, 2000, init_d, w_prune=1, metric_rate=METRIC_RATE, projections=2)
    peer = NumPyLWPR(inputs, init_d, METRIC_RATE)
    samples = list(zip(x, y, strict=True))
    for sample in samples[:TRAINING]:
        ours.learn(*sample)
        peer.learn(*sample)
    case, timed = f"{inputs} inputs, {len(ours):,} fields", samples[TRAINING:]
    queries = [sample[:1] for sample in timed]
    check_agreement(case, ours.predict(x[TRAINING:]), [peer.predict(*q) for q in queries], 1e-5)

    worst = slowest_call(lambda: ours.predict, queries)
    contestants = {OURS: (ours.predict, queries), "NumPy": (peer.predict, queries)}
    yield race(f"predict: {case}", contestants).with_worst(worst)
    worst = slowest_call(lambda: ours.copy().learn, timed)
    contestants = {OURS: (ours.learn, timed), "NumPy": (peer.learn, timed)}
    yield race(f"update: {case}", contestants).with_worst(worst)
