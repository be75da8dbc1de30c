"""Hours of smooth 30 Hz data: do memory and time stay flat, and variances positive?"""

import tracemalloc
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from ...fastcore import LWPR, SOGP, LocalLinear, WeightedAverage
from . import data
from .data import Floats
from .options import Options
from .timing import OURS, ROUNDS, Row, race

EARLY = 120_000  # by when the lazy learners are full
TIMED = 2000 * ROUNDS
INPUTS, OUTPUTS = 6, 2
SOGP_NOISE = 0.1  # its default


@dataclass(frozen=True)
class Wear:
    bytes_gained: int
    least_doubt: float  # of what `assess` returned: for SOGP, a variance


def stream(count: int) -> tuple[Floats, Floats]:
    rng = np.random.default_rng(5)
    x = data.trajectory(rng, count, INPUTS)
    return x, data.targets(rng, x, OUTPUTS)


def tick(model: Any, out: Floats, x: Floats, y: Floats) -> float:
    doubt = model.assess(x, out)
    model.learn(x, y)
    return doubt


def wear(model: Any, x: Floats, y: Floats) -> Wear:
    """Predicts and learns each sample in turn, counting the memory that stays allocated."""
    out = np.empty(OUTPUTS)
    tracemalloc.start()
    try:
        least = min(map(partial(tick, model, out), x, y))
        return Wear(tracemalloc.get_traced_memory()[0], least)
    finally:
        tracemalloc.stop()


def cases(options: Options) -> Iterator[Row]:
    updates = 1_000_000 if options.long else 150_000
    x, y = stream(updates + TIMED)
    fresh = list(zip(x[updates:], y[updates:], strict=True))
    out = np.empty(OUTPUTS)
    for kind in (WeightedAverage, LocalLinear, SOGP, LWPR):
        model = kind(INPUTS, OUTPUTS)
        first = wear(model, x[:EARLY], y[:EARLY])
        early = model.copy()
        rest = wear(model, x[EARLY:updates], y[EARLY:updates])
        note = (
            f"size {len(early):,} then {len(model):,} of {model.capacity:,};"
            f" {model.nbytes / 1e6:.1f} MB, {first.bytes_gained + rest.bytes_gained} bytes gained"
        )
        if kind is SOGP:
            # A variance that turned negative would be reported as exactly the noise.
            latent = min(first.least_doubt, rest.least_doubt) - SOGP_NOISE
            note += (
                f"; least variance above the noise {latent:.1e}, drift {model.stats['drift']:.0e}"
            )
        # The young and the old model take turns, so a busy machine slows both alike.
        timed = race(
            f"{kind.__name__}: predict and learn after {updates:,}",
            {
                OURS: (partial(tick, model, out), fresh),
                f"itself after {EARLY:,}": (partial(tick, early, out), fresh),
            },
        )
        yield replace(timed, note=note)
