"""Runs an experiment's trials in parallel, and averages their rows over seeds."""

import multiprocessing
import os
import signal
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from numbers import Real
from typing import Any, TypeVar

import numpy as np

from ..progress import progress_bar

Row = dict[str, Any]
Result = TypeVar("Result")

INTERVAL = "_ci95"
THREAD_LIMITS = [
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
]


def each_seed(
    trial: Callable[..., Iterable[Row]], seeds: int, cases: Iterable[tuple[Any, ...]] = ((),)
) -> list[Row]:
    """The rows that `trial(seed, *case)` returns for every case and seed, each with its `seed`."""
    jobs = [(seed, *case) for case in cases for seed in range(seeds)]
    results = in_parallel(trial, jobs)
    return [
        {"seed": job[0], **row} for job, rows in zip(jobs, results, strict=True) for row in rows
    ]


def in_parallel(function: Callable[..., Result], jobs: Sequence[tuple[Any, ...]]) -> list[Result]:
    """`function(*job)` for each job, in order. The function must be at a module's top level."""
    # BLAS reads these as it loads, so the workers are spawned afresh and not forked.
    before = {name: os.environ[name] for name in THREAD_LIMITS if name in os.environ}
    os.environ.update(dict.fromkeys(THREAD_LIMITS, "1"))
    pool = ProcessPoolExecutor(
        mp_context=multiprocessing.get_context("spawn"),
        initializer=signal.signal,
        initargs=(signal.SIGINT, signal.SIG_DFL),
    )
    try:
        futures = [pool.submit(function, *job) for job in jobs]
        with progress_bar("running", len(futures), "trials") as progress:
            for future in as_completed(futures):
                future.result()  # the first failure ends the rest
                progress(1)
        return [future.result() for future in futures]
    finally:
        pool.shutdown(cancel_futures=True)
        for name in THREAD_LIMITS:
            del os.environ[name]
        os.environ.update(before)


def summarise(rows: Iterable[Row], by: Sequence[str] = ("method",)) -> list[Row]:
    """A row per group: each figure's mean, and the half-width of its interval as `NAME_ci95`."""
    groups: dict[tuple[Any, ...], list[Row]] = {}
    for row in rows:
        groups.setdefault(tuple(row[key] for key in by), []).append(row)
    summaries = []
    for labels, group in groups.items():
        summary: Row = {**dict(zip(by, labels, strict=True)), "seeds": len(group)}
        for name in dict.fromkeys(name for row in group for name in row):
            values = [row[name] for row in group if isinstance(row.get(name), Real | np.bool_)]
            if values and name not in (*by, "seed"):
                summary[name], summary[name + INTERVAL] = mean_and_interval(values)
        summaries.append(summary)
    return summaries


def mean_and_interval(values: Sequence[float]) -> tuple[float, float | None]:
    """The mean and the half-width of its 95% Student interval, which one value does not have."""
    mean, count = float(np.mean(values)), len(values)
    if count == 1:
        return mean, None
    # With t = sqrt(count - 1) * tan(angle), Student's density is a power of the angle's cosine.
    angles = np.linspace(0, np.pi / 2, 20_001)
    area = np.cumsum(np.cos((angles[1:] + angles[:-1]) / 2) ** (count - 2))
    t = np.sqrt(count - 1) * np.tan(np.interp(0.95 * area[-1], area, angles[1:]))
    return mean, float(t * np.std(values, ddof=1) / np.sqrt(count))
