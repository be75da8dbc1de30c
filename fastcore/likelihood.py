"""The Gaussian process that best explains a few hundred standardised rows of a log."""

import itertools

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

STEPS = 40
LEAST_NOISE = 1e-4
PRIOR_SD = 2.0  # of the logarithm of each width and noise, about its nominal value
LINGER_ROWS = 10


def most_probable(x: Floats, y: Floats, rows: NDArray[np.int64]) -> tuple[Floats, Floats, float]:
    """A width per input, an amplitude per output, and noise as a share of amplitude squared.

    `rows` places each sample in time, because part of the noise may linger from row to row.
    Left out, that part looks like fine detail of the function, and the widths shrink to fit it.
    """
    dims = x.shape[1]
    lags = np.abs(rows[:, None] - rows) / LINGER_ROWS
    noises = np.array([np.eye(len(x)), _decay(lags)])
    nominal = np.log([np.sqrt(dims) / 2] * dims + [0.05, 0.02])
    least = np.log([1e-3] * dims + [LEAST_NOISE, 1e-8])
    # A log is smooth in time whatever its function, so what lingers may not outweigh the signal.
    most = np.log([1e4] * dims + [1e4, 1])

    def unpack(logs: Floats) -> tuple[Floats, Floats]:
        return x / np.exp(logs[:dims]), np.exp(logs[dims:])

    def log_posterior(logs: Floats) -> float:
        prior = -np.square((logs - nominal) / PRIOR_SD).sum() / 2
        return _log_likelihood(*unpack(logs), noises, y) + prior

    # From a wide start alone, a quickly varying function would be taken for noise.
    starts = itertools.product(3.0 ** -np.arange(5), (1, 10))
    logs = max(
        (nominal + np.log([width] * dims + [noise] * 2) for width, noise in starts),
        key=log_posterior,
    )
    # Resilient propagation: each parameter follows the sign of its slope, at its own pace.
    steps, previous = np.full(len(logs), 0.3), np.zeros(len(logs))
    for _ in range(STEPS):
        slopes, _ = _slopes_and_powers(*unpack(logs), noises, y)
        direction = np.sign(slopes - (logs - nominal) / PRIOR_SD**2)
        overshot = direction * previous < 0
        steps = np.minimum(steps * np.where(overshot, 0.5, 1.2), 0.7)
        previous = np.where(overshot, 0, direction)
        logs = np.clip(logs + steps * previous, least, most)
    _, powers = _slopes_and_powers(*unpack(logs), noises, y)
    noise = float(np.exp(logs[dims:]).sum())
    # Far from every sample, a model should be no surer than the outputs' own spread allows.
    return np.exp(logs[:dims]), np.sqrt(np.maximum(powers, 1 / (1 + noise))), noise


def _decay(exponents: Floats) -> Floats:
    # The limit keeps out subnormal numbers, which are slow.
    return np.exp(-np.minimum(exponents, 50))


def _kernel(scaled: Floats) -> Floats:
    halves = np.square(scaled).sum(1) / 2
    return _decay(halves + halves[:, None] - scaled @ scaled.T)


def _log_likelihood(scaled: Floats, variances: Floats, noises: Floats, y: Floats) -> float:
    """Up to a constant, with each output at its best amplitude."""
    covariance = _kernel(scaled) + np.tensordot(variances, noises, 1)
    powers = (np.linalg.solve(covariance, y) * y).mean(0)
    return -(len(y) * np.log(powers).sum() + y.shape[1] * np.linalg.slogdet(covariance)[1]) / 2


def _slopes_and_powers(
    scaled: Floats, variances: Floats, noises: Floats, y: Floats
) -> tuple[Floats, Floats]:
    """The log likelihood's slopes by each log width and log noise; the best amplitudes, squared."""
    kernel = _kernel(scaled)
    inverse = np.linalg.inv(kernel + np.tensordot(variances, noises, 1))
    alpha = inverse @ y
    powers = (alpha * y).mean(0)
    by_covariance = (alpha / powers) @ alpha.T - y.shape[1] * inverse
    pulls = by_covariance * kernel
    by_width = pulls.sum(1) @ np.square(scaled) - (scaled * (pulls @ scaled)).sum(0)
    by_noise = variances * np.tensordot(noises, by_covariance) / 2
    return np.r_[by_width, by_noise], powers
