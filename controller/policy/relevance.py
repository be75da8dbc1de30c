"""How much each input says about the action, judged on frames from other times."""

import numpy as np
from numpy.typing import NDArray

from ..arrays import Mask, Rows

STEPS = 60
BATCH = 96
LEARNING_RATE = 0.25
LIGHTEST, HEAVIEST = 0.01, 30.0  # of an input's starting weight
APART = 0.05  # of the whole log; a frame closer in time would just be copied
THRIFT = 0.002  # what an input must earn to keep its weight
DOUBT = 1.0  # how many frames' worth of evidence holds a weight at its start

NEWTON_STEPS, ODDS_RIDGE = 8, 1.0

LAGS, LONGEST_LAG = np.array([1, 2, 4, 8, 13]), 30  # frames
ALIKE = 0.88  # a correlation


def learn_weights(x: Rows, y: Rows, times: Rows, capped: Mask) -> tuple[Rows, Rows]:
    """Input weights that make a kernel average of `y` err least, and each output's squared error.

    `x` is standardised, and `times` runs from 0 to 1. A capped input can only lose weight.
    """
    by_time = np.argsort(times, kind="stable")
    inputs, outputs = x[by_time].astype(np.float32), y[by_time].astype(np.float32)
    squares, times = np.square(inputs), times[by_time]
    too_close = np.searchsorted(times, times[:, None] + [-APART, APART])
    shares, pulls = np.empty((2, min(BATCH, len(x)), len(x)), np.float32)
    start = np.log(min(1.0, 2 / np.sqrt(x.shape[1])))
    most = np.where(capped, start, start + np.log(HEAVIEST))
    logs = np.full(x.shape[1], start)
    drift, power, errors = np.zeros_like(logs), np.zeros_like(logs), np.square(y).mean(axis=0)
    order = np.random.default_rng(0).permutation(len(x))
    for step in range(STEPS):
        asked = order.take(np.arange(len(shares)) + step * BATCH, mode="wrap")
        gains = np.exp(2 * logs).astype(np.float32)
        np.matmul(2 * gains * inputs[asked], inputs.T, out=shares)
        shares -= squares @ gains
        for row, (first, last) in zip(shares, too_close[asked].tolist(), strict=True):
            row[first:last] = -np.inf
        shares -= shares.max(axis=1, keepdims=True)
        # The limit keeps out subnormal numbers, which are slow.
        np.exp(np.maximum(shares, -30, out=shares), out=shares)
        shares /= shares.sum(axis=1, keepdims=True)
        guesses = shares @ outputs
        misses = guesses - outputs[asked]
        errors += 0.2 * (np.square(misses).mean(axis=0) - errors)
        # Each row of pulls sums to zero, so the asked frames' own squares drop out of the slopes.
        np.dot(misses, outputs.T, out=pulls)
        pulls -= (misses * guesses).sum(axis=1, keepdims=True)
        pulls *= shares
        slopes = 2 * (inputs[asked] * (pulls @ inputs)).sum(axis=0) - pulls.sum(axis=0) @ squares
        slopes = 4 * gains * slopes / (len(asked) * (errors.sum() + 1e-6))
        slopes += THRIFT * np.minimum(gains / np.exp(2 * start), 1)
        slopes += DOUBT * (logs - start) / len(x)
        # Adam's steps, which shrink to nothing.
        drift += 0.3 * (slopes - drift)
        power += max(0.1, 1 / (1 + step)) * (np.square(slopes) - power)
        logs -= LEARNING_RATE * min(1, 2 - 2 * step / STEPS) * drift / (np.sqrt(power) + 1e-9)
        logs = logs.clip(start + np.log(LIGHTEST), most)
    return np.exp(logs), errors


def dividing_directions(x: Rows, classes: Rows) -> Rows:
    """For each column of `classes`, the direction in which its odds rise: a logistic fit."""
    design = np.hstack([x, np.ones((len(x), 1))])
    ridge = ODDS_RIDGE * np.eye(design.shape[1])
    directions = np.zeros((classes.shape[1], design.shape[1]))
    for members, slopes in zip(classes.T > 0, directions, strict=True):
        for _ in range(NEWTON_STEPS):
            chance = (1 + np.tanh(design @ slopes / 2)) / 2
            weighted = design * np.sqrt(chance * (1 - chance))[:, None]
            uphill = (members - chance) @ design - ridge @ slopes
            slopes += np.linalg.solve(weighted.T @ weighted + ridge, uphill)
    return directions[:, :-1].T


def find_echoes(x: Rows, frames: NDArray[np.intp], actions: Rows) -> tuple[Mask, Mask]:
    """By input and action: whether the input follows the action, and whether they move as one.

    `x` holds the inputs at `frames`; `actions` holds every frame.
    """
    inputs, reach = _unit(x).T, min(LONGEST_LAG, 1 + len(actions) // 8)
    now = np.abs(inputs @ _unit(actions[frames]))

    def likeness(direction: int) -> Rows:
        """To the actions on one side in time, either delayed or smoothed as by a slow motor."""
        best, smoothed = np.zeros_like(now), np.zeros((len(LAGS), *actions[frames].shape))
        for lag in range(reach, 0, -1):
            delayed = actions.take(frames + direction * lag, axis=0, mode="clip")
            smoothed += np.exp(-lag / LAGS)[:, None, None] * delayed
            if lag in LAGS:
                best = np.maximum(best, np.abs(inputs @ _unit(delayed)))
        return np.max(
            [best, *(np.abs(inputs @ _unit(np.asarray(each))) for each in smoothed)], axis=0
        )

    past, future = likeness(-1), np.maximum(now, likeness(1))
    # In a closed loop real causes follow the action too, but only loosely.
    return (past > ALIKE) & (1 - past**2 < 0.9 * (1 - future**2)), now > ALIKE


def _unit(columns: Rows) -> Rows:
    centred = columns - columns.mean(axis=0)
    return centred / np.maximum(np.linalg.norm(centred, axis=0), 1e-100)
