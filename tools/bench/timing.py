"""Fair timing on a busy machine: contestants take turns, on fresh inputs, by CPU time."""

import statistics
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

OURS = "Pacenote"
ROUNDS = 7

# A function, and the arguments of each call to it.
Calls = tuple[Callable[..., Any], Sequence[tuple[Any, ...]]]


@dataclass(frozen=True)
class Row:
    case: str
    seconds: float
    peers: dict[str, float] = field(default_factory=dict)
    note: str = ""
    worst: float | None = None  # seconds, of our slowest single call

    def with_worst(self, seconds: float) -> "Row":
        return replace(self, worst=seconds)

    @property
    def ratio(self) -> float | None:
        """How many times faster than the fastest peer."""
        return min(self.peers.values()) / self.seconds if self.peers else None


def time_calls(function: Callable[..., Any], arguments: Sequence[tuple[Any, ...]]) -> float:
    """Mean seconds a call."""
    start = time.thread_time()
    for each in arguments:
        function(*each)
    return (time.thread_time() - start) / len(arguments)


def slowest_call(
    start: Callable[[], Callable[..., Any]], arguments: Sequence[tuple[Any, ...]]
) -> float:
    """Seconds of the slowest call, to a function that `start` makes afresh for each of three runs.

    A call counts for the least of its three times, which leaves out interruptions.
    """
    times = np.empty((3, len(arguments)))
    for run in times:
        function = start()
        for i, each in enumerate(arguments):
            before = time.thread_time()
            function(*each)
            run[i] = time.thread_time() - before
    return float(times.min(axis=0).max())


def race(case: str, contestants: Mapping[str, Calls], items: int = 1) -> Row:
    """Median seconds per item, of which each call does `items`. `OURS` must be a contestant.

    Each makes its calls once, in order, in `ROUNDS` equal parts.
    """
    times: dict[str, list[float]] = {name: [] for name in contestants}
    for part in range(ROUNDS):
        for name, (function, arguments) in contestants.items():
            size = len(arguments) // ROUNDS
            times[name].append(time_calls(function, arguments[part * size : (part + 1) * size]))
    medians = {name: statistics.median(each) / items for name, each in times.items()}
    return Row(case, medians.pop(OURS), medians)


def tick_seconds(model: Any, samples: Sequence[tuple[Any, Any]]) -> float:
    """What it takes a learner to predict a sample and then learn it."""
    out = np.empty(model.outputs)

    def tick(x: ArrayLike, y: ArrayLike) -> None:
        model.assess(x, out)
        model.learn(x, y)

    return race("", {OURS: (tick, samples)}).seconds


def check_agreement(case: str, ours: ArrayLike, theirs: ArrayLike, tolerance: float) -> None:
    gap = np.abs(np.ravel(ours) - np.ravel(theirs)).max()
    if not gap <= tolerance:
        raise RuntimeError(f"{case}: the answers differ by {gap:g}")
