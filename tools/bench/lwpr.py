"""LWPR with one output, after its fields have matured. Its peer is not a Python package."""

from collections.abc import Iterator

import numpy as np

from ...fastcore import LWPR
from . import data
from .options import Options
from .timing import OURS, ROUNDS, Row, race

# Inputs and init_d, chosen to give about 100 and 1,000 fields.
SETTINGS = [(6, 0.82), (6, 2.8), (21, 0.108), (21, 0.18)]
METRIC_RATE = 1.0  # slow enough to keep those counts
TRAINING = 8000


def problem(inputs: int) -> tuple[data.Floats, data.Floats]:
    rng = np.random.default_rng(5)
    x = data.uniform(rng, TRAINING + 200 * ROUNDS, inputs)
    return x, data.targets(rng, x, 1)


def cases(options: Options) -> Iterator[Row]:
    for inputs, init_d in SETTINGS:
        x, y = problem(inputs)
        model = LWPR(inputs, 1, 2000, init_d, metric_rate=METRIC_RATE)
        model.learn(x[:TRAINING], y[:TRAINING])
        case = f"{inputs} inputs, {len(model):,} fields"
        samples = list(zip(x[TRAINING:], y[TRAINING:], strict=True))
        yield race(f"predict: {case}", {OURS: (model.predict, [each[:1] for each in samples])})
        yield race(f"update: {case}", {OURS: (model.learn, samples)})
