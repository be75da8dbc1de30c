"""Generated circuits with the character of real ones at 1:10."""

from functools import cache
from math import ceil, pi, radians, tau
from random import Random
from typing import NamedTuple

import numpy as np

from .track import Points, Track, as_rows

SHORTEST, LONGEST = 200.0, 350.0  # m
_DEFAULT_SEED = 6
_STEP = 0.2  # m between generated points
_SHORTEST_STRAIGHT = 3.0  # m
_CLEARANCE = 2.6  # m between lanes that are not the two arms of one hairpin


class Bend(NamedTuple):
    angle: float  # rad, positive to the left
    radius: float  # m, at the apex


def generate(seed: int) -> Track:
    """A closed circuit of straights, sweepers, corners, chicanes and a hairpin each way."""
    # Unlike NumPy's generators, this one's uniform draws are the same in every version.
    rng = Random(seed)
    while True:
        points = _join(_draw_features(rng), rng)
        if points is not None and _keeps_clear(points):
            track = Track(as_rows(points))
            if SHORTEST <= track.length <= LONGEST:
                return track


@cache
def default_track() -> Track:
    return generate(_DEFAULT_SEED)


def _draw_features(rng: Random) -> list[list[Bend]]:
    """Groups of bends, in lap order, that add up to one full turn."""

    def either_way() -> int:
        return 1 if rng.random() < 0.5 else -1

    def bend(side: int, degrees: tuple[float, float], radii: tuple[float, float]) -> Bend:
        return Bend(side * radians(rng.uniform(*degrees)), rng.uniform(*radii))

    def chicane(side: int) -> list[Bend]:
        return [bend(way, (50, 90), (0.9, 1.8)) for way in (side, -side)]

    while True:
        features = [[bend(side, (140, 175), (0.95, 1.4))] for side in (1, -1)]
        features += [chicane(either_way()) for _ in range(int(rng.uniform(2, 4)))]
        features += [[bend(either_way(), (60, 150), (1.3, 3.5))] for _ in range(3)]
        features += [[bend(either_way(), (20, 90), (5, 16))] for _ in range(int(rng.uniform(2, 5)))]
        missing = either_way() * tau - sum(each.angle for group in features for each in group)
        if radians(30) < abs(missing) < radians(140):
            features.append([Bend(missing, rng.uniform(3, 8))])
            return sorted(features, key=lambda _: rng.random())


def _trace(bends: list[Bend]) -> tuple[Points, float]:
    """The moves through some bends, entered along the x axis, and the heading after them."""
    turns = []
    for angle, radius in bends:
        # Curvature swells and fades as a half sine, as on a road that is driven fast.
        count = ceil(abs(angle) * radius * pi / 2 / _STEP)
        shape = np.sin(pi * (np.arange(count) + 0.5) / count)
        turns.append(angle * shape / shape.sum())
    turn = np.concatenate(turns)
    headings = np.cumsum(turn) - turn / 2
    return np.asarray(_STEP * np.exp(1j * headings), np.complex128), float(turn.sum())


def _join(features: list[list[Bend]], rng: Random) -> Points | None:
    """Put a straight before each feature, stretched so that the loop closes, if it can be."""
    traces = [_trace(group) for group in features]
    directions = np.exp(1j * np.cumsum([0.0] + [turned for _, turned in traces[:-1]]))
    curves = [moves * direction for (moves, _), direction in zip(traces, directions, strict=True)]
    straights = np.array([rng.uniform(35, 55)] + [4 + 28 * rng.random() ** 2 for _ in curves[1:]])

    gap = complex(np.sum(straights * directions) + np.concatenate(curves).sum())
    spans = as_rows(straights * directions).T
    straights *= 1 - np.linalg.pinv(spans) @ [gap.real, gap.imag]
    if straights.min() < _SHORTEST_STRAIGHT or straights[0] < 25 or straights.sum() > LONGEST:
        return None

    moves = []
    for length, direction, curve in zip(straights, directions, curves, strict=True):
        count = ceil(length / _STEP)
        moves += [np.full(count, direction * length / count), curve]
    points = np.roll(np.cumsum(np.concatenate(moves)), -len(moves[0]) // 3)
    return points - points[0]


def _keeps_clear(points: Points) -> bool:
    stride = 5
    coarse = points[::stride]
    first, second = np.nonzero(np.abs(coarse[:, None] - coarse) < _CLEARANCE)
    apart = np.abs(first - second)
    return bool(np.minimum(apart, len(coarse) - apart).max() * stride * _STEP <= 8.0)
