"""Seeded inputs for the benchmarks, with a spread of about 1 in every dimension."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


def uniform(rng: np.random.Generator, count: int, dims: int) -> Floats:
    return rng.uniform(-1.7, 1.7, (count, dims))


def trajectory(rng: np.random.Generator, count: int, dims: int) -> Floats:
    """Slightly noisy sensors that follow five smooth hidden states, sampled at 30 Hz."""
    seconds = np.arange(count)[:, None] / 30
    states = sum(np.sin(seconds * rng.uniform(0.1, 1.5, 5) + rng.uniform(0, 7, 5)) for _ in "abc")
    sensors = np.sin(states @ rng.normal(0, 0.4, (5, dims)) + rng.uniform(0, 7, dims))
    return 1.4 * sensors + rng.normal(0, 0.01, (count, dims))


def duplicates(rng: np.random.Generator, count: int, dims: int) -> Floats:
    """A trajectory that stands still half of the time."""
    moving = np.arange(count) // (count // 20) % 2
    return trajectory(rng, count, dims)[np.cumsum(moving)]


def read_log(path: Path) -> Floats:
    """The columns of a CSV file that hold varying numbers below its header, standardised."""
    lines = path.read_text(encoding="utf-8", errors="replace").strip().splitlines()[1:]
    if len(lines) < 16 or len({line.count(",") for line in lines}) > 1:
        raise ValueError(f"{path} needs 16 rows or more, all with as many columns")
    table = np.genfromtxt(lines, delimiter=",", ndmin=2)
    table = table[:, np.isfinite(table).all(axis=0) & (table != table[:1]).any(axis=0)]
    if not table.size:
        raise ValueError(f"{path} needs a column of numbers that vary, between commas")
    return (table - table.mean(axis=0)) / table.std(axis=0)


def near(rng: np.random.Generator, points: Floats, count: int, spread: float = 0.05) -> Floats:
    return rng.choice(points, count) + rng.normal(0, spread, (count, points.shape[1]))


def targets(rng: np.random.Generator, x: Floats, outputs: int) -> Floats:
    mixing = rng.normal(0, x.shape[1] ** -0.5, (x.shape[1], outputs))
    return np.sin(x @ mixing) + rng.normal(0, 0.05, (len(x), outputs))


def novel_samples(count: int, inputs: int, outputs: int) -> list[tuple[Floats, Floats]]:
    """Each is new and outweighs the old, so a full SOGP swaps a vector: its dearest update."""
    rng = np.random.default_rng(3)
    x = uniform(rng, count, inputs) * 3 / inputs**0.5
    growth = np.geomspace(1, 1e14, count)[:, None]
    return list(zip(x, growth * rng.choice([-1, 1], (count, outputs)), strict=True))
