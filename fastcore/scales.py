"""Per-input widths, noise and output scales, set from samples in any units."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from .likelihood import Floats, most_probable

MOST_COLUMNS = 1024
LARGEST = 1e15
# These two bound the time of a fit, however long the log is.
CANDIDATE_ROWS = 6000
FITTED_ROWS = 600

OUTLIER_SPREADS = 10
DUPLICATE_SPREADS = 0.02


@dataclass(frozen=True, eq=False)
class Scales:
    """In the data's units, but for `noise`: a variance, as a share of `output_scale` squared."""

    input_centre: Floats
    length_scale: Floats
    output_centre: Floats
    output_scale: Floats
    noise: float

    def __post_init__(self) -> None:
        for name in ("input_centre", "length_scale", "output_centre", "output_scale"):
            # A private, read-only copy: models and their copies share one set of scales.
            values = as_numbers(getattr(self, name), name).copy()
            values.flags.writeable = False
            object.__setattr__(self, name, values)
        for centre, scale in (
            (self.input_centre, self.length_scale),
            (self.output_centre, self.output_scale),
        ):
            fits = centre.shape == scale.shape == (scale.size,)
            if not (fits and np.isfinite([centre, scale]).all() and (scale > 0).all()):
                raise ValueError("each column needs a finite centre and a finite, positive scale")


def fit_scales(x: ArrayLike, y: ArrayLike) -> Scales:
    """The most probable Gaussian process for these rows, which should be in their logged order."""
    x, y = as_samples(x, y)
    rows = np.random.default_rng(0).permutation(len(x))[:CANDIDATE_ROWS]
    inputs, input_centre, input_spread = standardise(x[rows])
    outputs, output_centre, output_spread = standardise(y[rows])
    kept = _distinct(np.hstack([inputs, outputs]))
    inputs, outputs = inputs[kept], outputs[kept]
    # A constant column says nothing of its scale, so it keeps its nominal spread.
    widths, amplitudes = np.ones(x.shape[1]), np.ones(y.shape[1])
    used, predicted = np.ptp(inputs, axis=0) > 0, np.ptp(outputs, axis=0) > 0
    noise = 0.1
    if predicted.any():
        fitted = most_probable(inputs[:, used], outputs[:, predicted], rows[kept])
        widths[used], amplitudes[predicted], noise = fitted
    return Scales(
        input_centre, widths * input_spread, output_centre, amplitudes * output_spread, noise
    )


def as_samples(x: ArrayLike, y: ArrayLike) -> tuple[Floats, Floats]:
    """Checked rows of inputs and of outputs, one or more of each."""
    x, y = as_numbers(x, "x"), as_numbers(y, "y")
    for name, array in (("x", x), ("y", y)):
        if array.ndim != 2 or not array.size or array.shape[1] > MOST_COLUMNS:
            raise ValueError(
                f"{name} must have a row per sample and 1 to {MOST_COLUMNS} columns,"
                f" not shape {array.shape}"
            )
        if not -LARGEST <= array.min() <= array.max() <= LARGEST:
            row, column = np.argwhere(~(np.abs(array) <= LARGEST))[0]
            raise ValueError(
                f"{name} must be finite and within {LARGEST:g},"
                f" but {name}[{row}, {column}] is {array[row, column]}"
            )
    if len(x) != len(y):
        raise ValueError(f"y must have {len(x)} rows, not {len(y)}")
    return x, y


def as_numbers(values: ArrayLike, name: str) -> Floats:
    try:
        return np.asarray(values).astype(np.float64, casting="same_kind", copy=False)
    except (TypeError, ValueError):
        raise ValueError(f"{name} must be an array of real numbers") from None


def standardise(values: Floats) -> tuple[Floats, Floats, Floats]:
    """Standardised columns, their centres and their spreads, none swayed by a few wild values."""
    low = np.quantile(values, 0.01, axis=0, method="higher")
    high = np.quantile(values, 0.99, axis=0, method="lower")
    # A column that seldom changes, such as a bumper's, is all tails and must keep them.
    bulk = np.where((low < high) & (len(values) >= 20), values.clip(low, high), values)
    centre, spread = bulk.mean(0), bulk.std(0)
    constant = np.ptp(bulk, axis=0) <= 1e-14 * np.abs(centre) + 1e-100
    spread[constant] = np.maximum(np.abs(centre[constant]), 1)
    standard = ((values - centre) / spread).clip(-OUTLIER_SPREADS, OUTLIER_SPREADS)
    return np.where(constant, 0.0, standard), centre, spread


def _distinct(samples: Floats) -> list[int]:
    """Rows unlike those before them: a repeated row would pass for evidence of no noise."""
    kept: list[int] = []
    held = np.empty((FITTED_ROWS, samples.shape[1]))
    for row, sample in enumerate(samples):
        if (np.abs(held[: len(kept)] - sample) > DUPLICATE_SPREADS).any(1).all():
            held[len(kept)] = sample
            kept.append(row)
            if len(kept) == FITTED_ROWS:
                break
    return kept
