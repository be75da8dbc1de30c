"""A track's geometry: an evenly sampled centreline with a width to each side."""

from math import floor

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..interface import Vector

HALF_WIDTH = 1.1  # m
STATION_SPACING = 0.3  # m between border points
SAMPLES_PER_STATION = 3
MIN_LENGTH, MAX_LENGTH = 1.0, 20_000.0  # m
SAME_POINT = 1e-3  # m

Points = NDArray[np.complex128]  # x + iy


class Track:
    """A smooth curve through `points` (rows of x, y), sampled about every 0.1 m.

    `left` and `right` are widths in metres: one number, or one per point. `along` is always a
    distance from the first point. It may run past `length`: a closed track goes round again, and
    an open one keeps its last values.
    """

    def __init__(
        self,
        points: ArrayLike,
        closed: bool = True,
        left: ArrayLike = HALF_WIDTH,
        right: ArrayLike = HALF_WIDTH,
    ) -> None:
        knots, widths = _distinct_knots(points, closed, left, right)
        curve, knot_index = _spline(knots, closed)
        distance = _distances(curve)
        self.closed = closed
        self.length = float(distance[-1])
        self._steps = SAMPLES_PER_STATION * round(self.length / STATION_SPACING)
        self.spacing = self.length / self._steps

        # These arrays include both ends, so on a closed track the last sample repeats the first.
        self.distances = np.linspace(0.0, self.length, self._steps + 1)
        self.samples: Points = np.interp(self.distances, distance, curve)
        self.left, self.right = (
            np.interp(self.distances, distance[knot_index], width) for width in widths
        )
        self.headings, self.curvatures = _bearings(self.samples, self.spacing, closed)

        # `locate` runs every tick, and plain lists index several times faster than arrays.
        self._origins: list[complex] = self.samples.tolist()
        self._to_local: list[complex] = np.exp(-1j * self.headings).tolist()

    @property
    def centreline(self) -> Vector:
        """Rows of x, y. A closed track's last row repeats its first."""
        return as_rows(self.samples)

    def position(self, along: ArrayLike) -> Vector:
        return as_rows(self.interpolate(self.samples, along))

    def heading(self, along: ArrayLike) -> Vector:
        """Radians from the x axis, in no particular turn of the circle."""
        return self.interpolate(self.headings, along)

    def curvature(self, along: ArrayLike) -> Vector:
        """One over the radius; positive in a left bend."""
        return self.interpolate(self.curvatures, along)

    def interpolate(self, per_sample: NDArray, along: ArrayLike) -> NDArray:
        """The value at `along` of anything given at each of `distances`."""
        along = np.asarray(along, dtype=np.float64)
        return np.interp(along % self.length if self.closed else along, self.distances, per_sample)

    def borders(self, width_scale: float = 1.0) -> tuple[Points, Points]:
        """The left and right border at every sample. They fold in a bend tighter than the width."""
        leftward = 1j * width_scale * np.exp(1j * self.headings)
        return self.samples + self.left * leftward, self.samples - self.right * leftward

    def locate(self, x: float, y: float, near: float) -> tuple[float, float]:
        """The distance along the track, and the offset to its left, of a point.

        The search walks along the lane from `near` and stops at the first place abreast of the
        point, so it never hops to another lane. The result counts on from `near`, through the
        start line and past the ends of an open track.
        """
        point = complex(x, y)
        origins, to_local, steps = self._origins, self._to_local, self._steps
        index = floor(near / self.spacing)
        if not self.closed:
            index = min(max(index, 0), steps - 1)
        for _ in range(steps):
            i = index % steps
            behind = (point - origins[i]) * to_local[i]
            ahead = (point - origins[i + 1]) * to_local[i + 1]
            if behind.real < -1e-9:
                if index == 0 and not self.closed:
                    return behind.real, behind.imag
                index -= 1
            elif ahead.real > 1e-9:
                if index == steps - 1 and not self.closed:
                    return self.length + ahead.real, ahead.imag
                index += 1
            else:
                share = (behind.real + 1e-9) / (behind.real - ahead.real + 2e-9 + 1e-15)
                offset = behind.imag + share * (ahead.imag - behind.imag)
                return (index + share) * self.spacing, offset
        # Only at the very centre of a circle is no place abreast.
        i = floor(near / self.spacing) % steps
        return near, ((point - origins[i]) * to_local[i]).imag

    def reversed(self) -> "Track":
        """The same road driven the other way. A closed track keeps its first point."""
        return Track(self.centreline[::-1], self.closed, self.right[::-1], self.left[::-1])


def as_rows(points: Points) -> Vector:
    return np.stack([points.real, points.imag], axis=-1)


def _distances(points: Points) -> Vector:
    return np.concatenate([[0.0], np.cumsum(np.abs(np.diff(points)))])


def _distinct_knots(
    points: ArrayLike, closed: bool, left: ArrayLike, right: ArrayLike
) -> tuple[Points, Vector]:
    """Checked points and their two widths, without repeats; a loop ends on its first point."""
    try:
        rows = np.asarray(points, dtype=np.float64)
    except (TypeError, ValueError):
        raise ValueError("a centreline must be rows of two numbers, x and y") from None
    if rows.ndim != 2 or rows.shape[1] != 2 or len(rows) < 2:
        raise ValueError(f"a centreline must be two or more rows of x, y, not shape {rows.shape}")
    if not np.isfinite(rows).all():
        raise ValueError("a centreline must not hold NaN or infinity")
    if any(np.shape(side) not in ((), (len(rows),)) for side in (left, right)):
        raise ValueError(f"a track's width must be one number, or one for each of {len(rows)} rows")
    widths = np.array([np.broadcast_to(side, len(rows)) for side in (left, right)], np.float64)
    if not (np.isfinite(widths) & (widths > 0)).all():
        raise ValueError("a track's widths must be finite and above zero")

    knots = rows[:, 0] + 1j * rows[:, 1]
    if closed:
        knots, widths = np.append(knots, knots[0]), np.append(widths, widths[:, :1], axis=1)
    with np.errstate(over="ignore", invalid="ignore"):
        distance = _distances(knots)
    if not MIN_LENGTH <= distance[-1] <= MAX_LENGTH:
        raise ValueError(
            f"the track is {distance[-1]:.6g} m long; it must be {MIN_LENGTH:g} to {MAX_LENGTH:g} m"
        )
    keep = np.diff(distance, prepend=-np.inf) >= SAME_POINT
    if keep.sum() < (4 if closed else 2):
        raise ValueError("the track has too few points that are a millimetre or more apart")
    knots, widths = knots[keep], widths[:, keep]
    if closed:
        knots[-1] = knots[0]
    return knots, widths


def _spline(knots: Points, closed: bool) -> tuple[Points, NDArray[np.intp]]:
    """A cubic Hermite curve through the knots, finely sampled, and where each knot lies in it."""
    chords = np.diff(knots)
    lengths = np.abs(chords)
    # The slope of the parabola through three knots: a long straight stays straight beside a bend.
    directions = np.pad(chords / lengths, 1, "wrap" if closed else "edge")
    weights = np.pad(1 / lengths, 1, "wrap" if closed else "edge")
    weighted = directions * weights
    slopes = (weighted[:-1] + weighted[1:]) / (weights[:-1] + weights[1:])

    pieces = np.ceil(lengths / 0.025).astype(np.intp)
    knot_index = np.concatenate([[0], np.cumsum(pieces)])
    i = np.repeat(np.arange(len(chords)), pieces)
    t = (np.arange(len(i)) - knot_index[i]) / pieces[i]
    bulge = lengths[i] * t * (1 - t) * ((1 - t) * slopes[i] - t * slopes[i + 1])
    return np.append(knots[i] + chords[i] * t * t * (3 - 2 * t) + bulge, knots[-1]), knot_index


def _bearings(samples: Points, spacing: float, closed: bool) -> tuple[Vector, Vector]:
    """Heading and curvature over 0.2 m to each side, which hides the rounding of a dense file."""
    reach = 2
    if closed:
        padded = np.pad(samples[:-1], (2 * reach, 2 * reach + 1), "wrap")
    else:
        padded = np.pad(samples, 2 * reach, "reflect", reflect_type="odd")
    headings = np.unwrap(np.angle(padded[2 * reach :] - padded[: -2 * reach]))
    curvatures = (headings[2 * reach :] - headings[: -2 * reach]) / (2 * reach * spacing)
    return headings[reach:-reach], curvatures
