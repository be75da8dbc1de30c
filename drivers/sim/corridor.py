"""A simulated base in a loop of corridors, with a poor laser, and someone who may step in."""

from cmath import phase
from math import inf, pi

import numpy as np

from ..ground import TICK, Pose
from ..interface import Laser, Placement, Reading, Vector
from ..laser_base import laser_body
from .plane import Plane
from .track import as_rows

LOOP = np.array([[3, 0], [12, 0], [12, 5], [6, 5], [6, 10], [0, 10], [0, 0]], float)
WIDTH = 2.0  # m
LEG, STANCE = 0.05, 0.12  # m: a leg's radius, and from the person's middle to each

# After a Neato's laser: 5 Hz but uneven, and most beams come back empty.
LASER, BEAMS = Laser(first=-pi, step=pi / 180, reach=5.0, radius=0.2), 360
MISSING = 0.65  # half by chance alone, and half in patches
PATCH = 6  # beams
SCAN_TICKS = (2, 11)  # from one scan to the next: at least, and less than
LATENCY = 3  # ticks
NOISE = 0.01  # m, and as much again for each metre


class Corridor(Plane):
    """`person` is where someone stands, as x + iy. `bumps` counts ticks spent against anything."""

    body = laser_body("corridor", LASER, BEAMS, speed=1.0, odometry_period=TICK)

    def __init__(self, seed: int = 0) -> None:
        self._chance = np.random.default_rng(seed)
        self.person: complex | None = None
        self.bumps, self._stamp = 0, -inf
        super().__init__(seed)

    def place(self, placement: Placement) -> None:
        track = LOOP if placement.track is None else placement.track
        closed = placement.closed or placement.track is None
        super().place(placement)
        middle = track[:, 0] + 1j * track[:, 1]
        middle = _distinct(np.append(middle, middle[0]) if closed else middle)
        lengths = np.append(0, abs(np.diff(middle)).cumsum())
        along = placement.along * lengths[-1]
        here, next_ = np.interp([along, along + 1e-6], lengths, middle)
        self._pose = Pose(float(here.real), float(here.imag), phase(next_ - here))
        self._odometry = Pose(*self._pose.values)
        self._walls = _walls(middle, closed)
        self._starts = np.concatenate([wall[:-1] for wall in self._walls])
        self._spans = np.concatenate([np.diff(wall) for wall in self._walls])
        self._trail = [(Pose(*self._pose.values), self._legs())]
        self._scan()

    def scenery(self) -> dict[str, Vector]:
        return {"left": as_rows(self._walls[0]), "right": as_rows(self._walls[1])}

    @property
    def clearance(self) -> float:
        """The true gap between the robot and the nearest wall or leg."""
        return self._room_at(self._pose.position)

    def _room_at(self, here: complex) -> float:
        along = ((here - self._starts) / self._spans).real.clip(0, 1)
        wall = abs(self._starts + along * self._spans - here).min()
        return min([float(wall), *(abs(leg - here) - LEG for leg in self._legs())]) - LASER.radius

    def sense(self, now: float) -> Reading:
        if self._is_fresh:
            self._stamp = now
        self._reading.values[:5] = self.speed, self.turn, *self._odometry.values
        self._reading.values[5:] = self._ranges
        self._reading.stamps = [now, now, now, self._stamp]
        return self._reading

    def advance(self, speed: float, turn: float, dt: float) -> None:
        before = self._pose.position
        super().advance(speed, turn, dt)
        if (room := self.clearance) < 0 and room < self._room_at(before):
            self._pose.position, self.speed = before, 0.0
            self.bumps += 1
        self._trail = [*self._trail[-LATENCY:], (Pose(*self._pose.values), self._legs())]
        self._wait, self._is_fresh = self._wait - 1, False
        if not self._wait:
            self._scan()

    def _legs(self) -> list[complex]:
        return [] if self.person is None else [self.person + side * STANCE for side in (1j, -1j)]

    def _scan(self) -> None:
        (pose, feet), chance = self._trail[0], self._chance
        unturn = np.exp(-1j * (pose.heading + LASER.angles(BEAMS)))[:, None]
        starts, spans = (self._starts - pose.position) * unturn, self._spans * unturn
        legs = (np.array(feet, complex) - pose.position) * unturn
        with np.errstate(all="ignore"):  # each beam now runs along x; one that misses gives NaN
            share = -starts.imag / np.imag(spans)
            walls = np.where(
                (share >= 0) & (share <= 1), starts.real + share * np.real(spans), np.nan
            )
            hits = np.hstack([walls, legs.real - np.sqrt(LEG**2 - legs.imag**2)])
        ranges = np.where(hits > 0, hits, 2 * LASER.reach).min(axis=1)
        ranges += chance.normal(0, NOISE * (1 + ranges))
        luck = np.maximum(chance.random(BEAMS), chance.random(BEAMS // PATCH).repeat(PATCH))
        ranges[luck**2 > 1 - MISSING] = 0.0
        self._ranges = LASER.returns(ranges)
        self._wait, self._is_fresh = int(chance.integers(*SCAN_TICKS)), True


def _walls(middle: np.ndarray, closed: bool) -> list[np.ndarray]:
    """The left and right wall, with mitred corners."""
    ways = np.diff(middle) / abs(np.diff(middle))
    into = np.append(ways[-1] if closed else ways[0], ways)
    out = np.append(ways, ways[0] if closed else ways[-1])
    left = 0.5j * WIDTH * (into + out) / np.maximum(1 + (out / into).real, 0.2)
    return [_distinct(middle + left), _distinct(middle - left)]


def _distinct(line: np.ndarray) -> np.ndarray:
    return line[np.append(True, abs(np.diff(line)) > 1e-9)]
