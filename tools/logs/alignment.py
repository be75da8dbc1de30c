"""Messages that came when they liked, as the ticks of a robot would have found them."""

import numpy as np
from numpy.typing import NDArray

from ...controller.safety.sensors import LEAST_AGE_LIMIT, PERIODS_ALLOWED
from ...controller.tasks.spec import RATE
from ...drivers.interface import Vector

Indices = NDArray[np.int64]


def ticks_per_command(times: Vector, hold: float, end: float) -> tuple[Indices, Indices, int]:
    """Each command's first tick and number of ticks, and how many ticks pass with none in force.

    A command lasts until the next, for `hold` seconds at most, and not past `end`.
    """
    until = np.maximum(np.minimum(np.append(times[1:], end), end), times)
    first, held, following = (
        np.ceil(each * RATE - 1e-6).astype(np.int64)
        for each in (times, np.minimum(until, times + hold), until)
    )
    return first, held - first, int((following - held).sum())


def spread(first: Indices, counts: Indices) -> tuple[Vector, Indices]:
    """The time of each tick, and its command."""
    commands = np.repeat(np.arange(len(counts)), counts)
    since = np.arange(len(commands)) - (np.cumsum(counts) - counts)[commands]
    return (first[commands] + since) / RATE, commands


def period(times: Vector) -> float:
    """The usual time between messages. Those that arrive in one burst count as one."""
    steps = np.diff(times)
    steps = steps[steps > 2e-3]
    return float(np.median(steps)) if len(steps) else 1 / RATE


def newest(times: Vector, ticks: Vector) -> tuple[Indices, NDArray[np.bool_]]:
    """Each tick's latest message, never a later one, and whether a robot would call it stale."""
    index = np.searchsorted(times, ticks + 1e-6, "right") - 1
    limit = max(PERIODS_ALLOWED * period(times), LEAST_AGE_LIMIT)
    return index, (index < 0) | (ticks - times[index] > limit)
