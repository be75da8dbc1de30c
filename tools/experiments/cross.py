"""The cross function, learned in one pass over 500 noisy points."""

import numpy as np
from numpy.typing import NDArray

from ...fastcore import SOGP
from .report import Column, Report, Table, reproduces
from .trials import Row, each_seed, summarise

Floats = NDArray[np.float64]

SEEDS = 20
POINTS = 500
NOISE_SD = 0.1
GRID = np.stack(np.meshgrid(*[np.linspace(-1, 1, 21)] * 2, indexing="ij"), -1).reshape(-1, 2)
PAPER = "Grollman and Jenkins (2008)"


def cross(x: Floats) -> Floats:
    return (np.exp(-(x**2) @ [[10, 0, 5], [0, 50, 5]]) * [1, 1, 1.25]).max(1, keepdims=True)


def trial(seed: int) -> list[Row]:
    rng = np.random.default_rng(seed)
    x = rng.uniform(-1, 1, (POINTS, 2))
    y = cross(x) + rng.normal(0, NOISE_SD, (POINTS, 1))
    rows = []
    for capacity in (22, 72):
        model = SOGP(2, 1, capacity, length_scale=0.1**0.5, noise=0.1)
        model.learn(x, y)
        error = np.mean((model.predict(GRID) - cross(GRID)) ** 2)
        rows.append({"method": f"SOGP, P = {capacity}", "mse": error, "size": len(model)})
    return rows


def run(seeds: int) -> Report:
    trials = each_seed(trial, seeds)
    columns = [Column("method", "method"), Column("mse", "MSE", ".4f")]
    table = Table("Cross function", reproduces(f"Figure 1 of {PAPER}"), columns, summarise(trials))
    return Report({"points": POINTS, "noise_sd": NOISE_SD}, trials, [table])
