"""A simulated two-wheeled robot on a racetrack."""

from cmath import rect
from collections import deque
from dataclasses import dataclass
from math import isfinite, remainder, tau
from numbers import Real

import numpy as np

from ..ground import TICK, approach, clip
from ..interface import Actuator, Body, Placement, Reading, Sensor, Simulator, Vector
from .border_sensor import PAIRS, BorderSensor
from .track import Track, as_rows

SPEED = Actuator("speed", "m/s", 0.0, 4.0, max_change=3.0)
TURN = Actuator("turn", "rad/s", -3.0, 3.0, max_change=6.0)
ROBOT_RADIUS = 0.15  # m
ODOMETER_NOISE = 0.01  # of the measured speed and turn rate
LEFT_THE_TRACK = "left the track"


@dataclass(frozen=True)
class Variant:
    name: str
    width_scale: float  # applied to the track's own widths
    grip: float  # m/s^2 sideways
    delay_ticks: int  # before a command takes effect


STANDARD = Variant("standard", width_scale=1.0, grip=4.0, delay_ticks=0)
HARD = Variant("hard", width_scale=1.4 / 2.2, grip=2.5, delay_ticks=3)


def fastest_speed(track: Track, variant: Variant) -> float:
    """The mean speed of the quickest lap along the centreline, from rest at the first point."""
    # Averaging over 1.5 m ignores kinks that a robot would drive straight through.
    around = track.distances + np.linspace(-0.7, 0.7, 15)[:, None]
    bend = np.maximum(np.abs(track.curvature(around).mean(axis=0)), 1e-9)
    squared = np.minimum(np.minimum(SPEED.high, TURN.high / bend) ** 2, variant.grip / bend)
    squared[0] = 0.0
    # The squared speed may rise or fall by at most `reach` between two places.
    reach = 2 * SPEED.max_change * track.distances
    squared = np.minimum.accumulate(squared - reach) + reach
    squared = np.minimum.accumulate((squared + reach)[::-1])[::-1] - reach
    speeds = np.sqrt(np.maximum(squared, 0.0))
    return track.length / float(np.sum(2 * track.spacing / (speeds[:-1] + speeds[1:])))


class Racetrack(Simulator):
    """The world enforces every limit itself, whatever it is commanded.

    A robot that leaves the track stops there. `sense` reports the fault, and the next `command`
    stands the robot on the centreline beside that place.
    """

    body = Body(
        "racetrack",
        sensors=(
            Sensor("speed", "m/s", TICK),
            Sensor("turn", "rad/s", TICK),
            Sensor("pose", "m, m, rad", TICK, size=3),
            Sensor("progress", "laps", TICK),
            Sensor("borders", "m", TICK, size=4 * PAIRS, gaps=True),
        ),
        actuators=(SPEED, TURN),
    )

    def __init__(self, track: Track, variant: Variant = STANDARD, seed: int = 0) -> None:
        self.variant = variant
        self._own_track = track
        self._rng = np.random.default_rng(seed)
        self._odometer_gains: list[list[float]] = []
        self._tick = 0
        self._reading = Reading(np.zeros(self.body.width), [])
        borders = self._reading.values[self.body.slots["borders"]]
        self._pairs = borders.view(np.complex128).reshape(PAIRS, 2)
        self.place(Placement())

    @property
    def track(self) -> Track:
        """The track the robot is on, with its widths before the variant scales them."""
        return self._track

    @property
    def truth(self) -> tuple[float, float, float, float, float]:
        """The true x, y, heading, speed and turn rate."""
        return self._position.real, self._position.imag, self._heading, self._speed, self._turn

    def scenery(self) -> dict[str, Vector]:
        left, right = self._track.borders(self.variant.width_scale)
        return {"left": as_rows(left), "right": as_rows(right), "centre": self._track.centreline}

    def place(self, placement: Placement) -> None:
        share = placement.along
        if not isinstance(share, Real) or not 0.0 <= share < 1.0:
            raise ValueError(f"a placement must be from 0 to under 1 of the track, not {share!r}")
        track = self._own_track
        if placement.track is not None:
            track = Track(placement.track, placement.closed)
        scale = self.variant.width_scale
        self._track = track
        self._room_left: list[float] = (scale * track.left - ROBOT_RADIUS).tolist()
        self._room_right: list[float] = (scale * track.right - ROBOT_RADIUS).tolist()
        self._start = float(share) * track.length
        self._goal = track.length if track.closed else track.length - self._start
        self._stand_at(self._start)

    def sense(self, now: float) -> Reading:
        if not self._odometer_gains:
            self._odometer_gains = self._rng.normal(1.0, ODOMETER_NOISE, (256, 2)).tolist()
        speed_gain, turn_gain = self._odometer_gains.pop()
        reading, position = self._reading, self._position
        values = reading.values
        values[0] = self._speed * speed_gain
        values[1] = self._turn * turn_gain
        values[2] = position.real
        values[3] = position.imag
        values[4] = self._heading
        values[5] = (self._along - self._start) / self._goal
        self._borders.look(position, rect(1.0, self._heading), self._along, self._tick, self._pairs)
        reading.stamps = [now] * len(self.body.sensors)
        reading.fault = LEFT_THE_TRACK if self._off_track else None
        self._fault_reported = self._off_track
        return reading

    def command(self, values: Vector, now: float) -> None:
        speed, turn = float(values[0]), float(values[1])
        if not (isfinite(speed) and isfinite(turn)):
            raise ValueError(f"a command must be finite, not speed {speed} and turn {turn}")
        self._tick += 1
        if not self._off_track:
            self._in_transit.append((speed, turn))
            self._move(*self._in_transit.popleft())
        elif self._fault_reported:
            self._stand_at(self._along)

    def halt(self) -> None:
        """Cancel the commands still on their way. Time only moves on `command`."""
        for i in range(self.variant.delay_ticks):
            self._in_transit[i] = (0.0, 0.0)

    def _stand_at(self, along: float) -> None:
        track = self._track
        self._along = along if track.closed else clip(along, 0.0, track.length)
        self._position = complex(*track.position(self._along))
        self._heading = remainder(float(track.heading(self._along)), tau)
        self._speed = self._turn = 0.0
        self._off_track = self._fault_reported = False
        self._in_transit = deque([(0.0, 0.0)] * self.variant.delay_ticks)
        self._borders = BorderSensor(track, self.variant.width_scale, self._rng)

    def _move(self, asked_speed: float, asked_turn: float) -> None:
        speed = _approach(self._speed, asked_speed, SPEED)
        turn = _approach(self._turn, asked_turn, TURN)
        sideways = abs(speed * turn)
        if sideways > self.variant.grip:
            turn *= self.variant.grip / sideways
        self._speed, self._turn = speed, turn
        position = self._position = self._position + rect(
            speed * TICK, self._heading + turn * TICK / 2
        )
        self._heading = remainder(self._heading + turn * TICK, tau)

        track = self._track
        self._along, offset = track.locate(position.real, position.imag, self._along)
        along = self._along % track.length if track.closed else clip(self._along, 0, track.length)
        sample = round(along / track.spacing)
        if not -self._room_right[sample] <= offset <= self._room_left[sample]:
            self._off_track = True
            self._speed = self._turn = 0.0


def _approach(value: float, asked: float, actuator: Actuator) -> float:
    return approach(value, clip(asked, actuator.low, actuator.high), actuator.max_change * TICK)
