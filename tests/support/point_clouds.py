"""Seeded points of the shapes that trouble a neighbour index."""

import numpy as np

SHAPES = ["uniform", "trajectory", "line", "repeats", "far"]


def cloud(shape, rng, count, dims):
    uniform = rng.uniform(-1, 1, (count, dims))
    time = np.arange(count)[:, None]
    return {
        "uniform": uniform,
        "trajectory": np.sin(time * rng.uniform(0.005, 0.05, dims) + rng.uniform(0, 6, dims)),
        "line": time * np.full(dims, 1 / count),
        "repeats": uniform[rng.integers(min(count, 3), size=count)],
        "far": uniform + 5e6,
    }[shape]
