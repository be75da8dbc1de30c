"""Changes of the inputs that one scale for each cannot make."""

import numpy as np

from ..arrays import Mask, Rows

KNOTS = 33
STRAIGHT_SHARE = 0.1  # keeps a wide gap between two crowds of values from closing


class RankWarp:
    """Maps each chosen input to about its rank, with a spread near 1.

    The map always rises, and past the data it goes on at up to four units per range of the data,
    so that a novel value stays far away. Other inputs are only shifted and divided by their spread.
    """

    def __init__(self, rows: Rows, spreads: Rows, chosen: Mask) -> None:
        self._low, self._high = rows.min(axis=0), rows.max(axis=0)
        self._slope = 1 / np.where(
            chosen, np.maximum(spreads, (self._high - self._low) / 4), spreads
        )
        self._gain = 1 / np.maximum(self._high - self._low, spreads)
        # Each input has its own stretch of one shared axis, so one interpolation serves them all.
        self._lane = 2.0 * np.arange(len(spreads))
        knots, values = [], []
        for index, column in enumerate(np.sort(rows.T)):
            at = np.unique(np.quantile(column, np.linspace(0, 1, KNOTS), method="nearest"))
            straight = (at - np.median(column)) / spreads[index]
            ranks = sum(np.searchsorted(column, at, side) for side in ("left", "right"))
            ranks = (ranks / (2 * len(column)) - 0.5) * np.sqrt(12)
            share = STRAIGHT_SHARE if chosen[index] else 1.0
            knots.append((at - at[0]) * self._gain[index] + self._lane[index])
            values.append(share * straight + (1 - share) * ranks)
        self._knots, self._values = np.concatenate(knots), np.concatenate(values)

    def __call__(self, rows: Rows) -> Rows:
        inside = np.minimum(np.maximum(rows, self._low), self._high)
        places = (inside - self._low) * self._gain + self._lane
        return np.interp(places, self._knots, self._values) + (rows - inside) * self._slope


class SlantWarp:
    """Stretches directions that mix inputs, as "turn to the side with more room" needs."""

    def __init__(self, centres: Rows, spreads: Rows, directions: Rows, weights: Rows) -> None:
        """Distance counts along the columns of `directions`, and along each input by its weight."""
        squares, axes = np.linalg.eigh(directions @ directions.T + np.diag(np.square(weights)))
        self._centres = centres
        self._matrix = (axes * np.sqrt(squares)) @ axes.T / spreads[:, None]

    def __call__(self, rows: Rows) -> Rows:
        return (rows - self._centres) @ self._matrix
