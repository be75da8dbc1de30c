"""What the simulated robot sees of a track: noisy border points, briefly remembered."""

from math import cos, floor, radians

import numpy as np

from .track import SAMPLES_PER_STATION, Points, Track

PAIRS = 24
RANGE = 4.0  # m
HALF_VIEW = radians(80)
MEMORY_TICKS = 60
NOISE = 0.01  # of the range, on each axis

# Only stations on the robot's own lane count: as far ahead as it sees, and as far behind as it
# can travel while it remembers.
_AHEAD, _BEHIND = 14, 27
_WINDOW = _BEHIND + 1 + _AHEAD
_NOISE_BLOCK = 128  # ticks
_OUT_OF_SIGHT = 1e12
_NOTHING = complex(np.nan, np.nan)
_COS_HALF_VIEW = cos(HALF_VIEW)


class BorderSensor:
    """Starts with an empty memory. Points are stored left, right, left, right, in track order."""

    def __init__(self, track: Track, width_scale: float, rng: np.random.Generator) -> None:
        pairs = np.stack(track.borders(width_scale), axis=1)[::SAMPLES_PER_STATION]
        self._closed = track.closed
        self._last = len(pairs) - 1
        self._spacing = track.spacing * SAMPLES_PER_STATION
        if track.closed:
            pairs = np.pad(pairs[:-1], ((_BEHIND, _AHEAD), (0, 0)), "wrap")
        else:
            pairs = np.pad(pairs, ((_BEHIND, _AHEAD), (0, 0)), constant_values=_OUT_OF_SIGHT)
        self._points = pairs.ravel()
        self._rng = rng
        self._noise: list[Points] = []

        self._station = 0
        self._window = self._points[: 2 * _WINDOW]
        self._remembered = np.zeros(2 * _WINDOW, np.complex128)
        self._remembered_pairs = self._remembered.reshape(-1, 2)
        self._seen_at = np.full(2 * _WINDOW, -np.inf)
        self._left_seen_at, self._right_seen_at = self._seen_at[0::2], self._seen_at[1::2]

    def look(
        self, position: complex, facing: complex, along: float, tick: int, out: Points
    ) -> None:
        """Fill `out`, of shape (PAIRS, 2), in the robot's frame. `facing` is a unit vector."""
        station = floor(along / self._spacing)
        if not self._closed:
            station = min(max(station, 0), self._last)
        if station != self._station:
            self._slide_to(station)
        if not self._noise:
            drawn = self._rng.normal(0.0, NOISE, (_NOISE_BLOCK, 4 * _WINDOW))
            self._noise = list(drawn.view(np.complex128))

        to_robot = facing.conjugate()
        local = (self._window - position) * to_robot
        ranges = np.abs(local)
        visible = ranges <= np.minimum(local.real / _COS_HALF_VIEW, RANGE)
        np.putmask(self._remembered, visible, self._window + ranges * self._noise.pop())
        self._seen_at[visible] = tick

        fresh = np.minimum(self._left_seen_at, self._right_seen_at) >= tick - MEMORY_TICKS
        pairs = self._remembered_pairs.compress(fresh, axis=0)[-PAIRS:]
        count = len(pairs)
        np.multiply(pairs - position, to_robot, out=out[:count])
        if count < PAIRS:
            out[count:] = _NOTHING

    def _slide_to(self, station: int) -> None:
        shift = 2 * (station - self._station)
        if shift > 0:
            self._remembered[:-shift] = self._remembered[shift:]
            self._seen_at[:-shift] = self._seen_at[shift:]
            self._seen_at[-shift:] = -np.inf
        else:
            self._remembered[-shift:] = self._remembered[:shift]
            self._seen_at[-shift:] = self._seen_at[:shift]
            self._seen_at[:-shift] = -np.inf
        self._station = station
        first = 2 * (station % self._last if self._closed else station)
        self._window = self._points[first : first + 2 * _WINDOW]
