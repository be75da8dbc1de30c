"""A scripted person who drives the simulated robot from a keyboard."""

from cmath import rect
from collections import deque
from collections.abc import Sequence
from math import exp, pi, sqrt

import numpy as np

from ...drivers.interface import Vector
from ...drivers.sim.border_sensor import RANGE
from ...drivers.sim.racetrack import SPEED, TICK, TURN
from ...drivers.sim.track import STATION_SPACING, Track, as_rows

CRUISE, SIDEWAYS = 1.5, 0.8  # m/s that the person wants, and m/s^2 that they will bear
REACTION_TICKS = 8  # 0.25 s, rounded up
KEY_STEP = 0.2  # m/s and rad/s
KEY_TICKS = 3  # between two presses of a key
AIM_ERROR = 0.1  # m to the side, one standard deviation
AIM_ERROR_TIME = 1.5  # s for it to drift

_LEAD_IN, _RUN_OUT = 2.0, 1.5  # m driven before and after a bend
_UNDRIVEN = RANGE + STATION_SPACING  # so that the sensor never sees a primitive end


def primitives() -> list[Track]:
    """Three straights, then a quarter turn left and right at each of three radii."""
    straights = [np.array([0, length + _UNDRIVEN], np.complex128) for length in (6.0, 8.0, 10.0)]
    bends = []
    for radius in (1.5, 2.5, 4.0):
        arc = _LEAD_IN + 1j * radius * (1 - np.exp(1j * np.linspace(0, pi / 2, 40)))
        lead_in = np.linspace(0, _LEAD_IN, 20, endpoint=False)
        run_out = arc[-1] + 1j * np.linspace(0, _RUN_OUT + _UNDRIVEN, 60)[1:]
        left = np.concatenate([lead_in, arc, run_out])
        bends += [left, left.conj()]
    return [Track(as_rows(points), closed=False) for points in straights + bends]


def drivable(track: Track, along: float = 0.0) -> float:
    """A lap, or the metres until the end of an open track would come into the sensor's view."""
    return track.length if track.closed else track.length - _UNDRIVEN - along


class Demonstrator:
    """Drives from `along` metres into the track, for `distance` metres or to the end of a lap.

    The person wants `speed` m/s, and slows for a bend that would need over `sideways` m/s^2.
    They begin with the keys at `keys_at`, and their aim drifts by `aim_error` metres.
    """

    def __init__(
        self,
        track: Track,
        rng: np.random.Generator,
        along: float = 0.0,
        speed: float = CRUISE,
        sideways: float = SIDEWAYS,
        *,
        distance: float | None = None,
        keys_at: Sequence[float] = (0.0, 0.0),
        aim_error: float = AIM_ERROR,
    ) -> None:
        self._track, self._rng = track, rng
        self._cruise, self._sideways = min(speed, SPEED.high), sideways
        self._start = self._along = along
        self._finish = along + (distance or drivable(track, along))
        self._glimpses: deque[tuple[complex, float, float, float]] = deque(
            maxlen=REACTION_TICKS + 1
        )
        self._unsteadiness, self._aim_error = aim_error, aim_error * rng.normal()
        self._tick = 0
        self._speed_steps, self._turn_steps = (round(each / KEY_STEP) for each in keys_at)

    @property
    def driven(self) -> float:
        """Metres along the track."""
        return self._along - self._start

    @property
    def finished(self) -> bool:
        return self._along >= self._finish

    def keys(self, pose: Sequence[float] | Vector, speed: float) -> tuple[float, float]:
        """The speed and turn rate that the keys have set. Call it once a tick."""
        x, y, heading = map(float, pose)
        self._along, _ = self._track.locate(x, y, self._along)
        self._glimpses.append((complex(x, y), heading, float(speed), self._along))
        if self._tick % KEY_TICKS == 0:
            # At first the oldest glimpse is the robot at rest, as it has been for a while.
            wanted_speed, wanted_turn = self._wish(*self._glimpses[0])
            self._speed_steps += _press(self._speed_steps, wanted_speed)
            self._turn_steps += _press(self._turn_steps, wanted_turn)
        self._tick += 1
        return self._speed_steps * KEY_STEP, self._turn_steps * KEY_STEP

    def _wish(
        self, position: complex, heading: float, speed: float, along: float
    ) -> tuple[float, float]:
        kept = exp(-KEY_TICKS * TICK / AIM_ERROR_TIME)
        self._aim_error = kept * self._aim_error + self._rng.normal(
            0, self._unsteadiness * sqrt(1 - kept**2)
        )

        track, reach = self._track, 1.0 + 0.6 * speed
        leftward = rect(1.0, float(track.heading(along + reach)) + pi / 2)
        aim = complex(*track.position(along + reach)) + self._aim_error * leftward
        to_aim = (aim - position) * rect(1.0, -heading)
        turn = speed * 2 * to_aim.imag / max(abs(to_aim) ** 2, 1e-6)

        # Any bend beyond the aim still counts if the keys could not brake for it later.
        ahead = np.linspace(0.0, reach + speed, 16)
        bends = np.maximum(np.abs(track.curvature(along + ahead)), 1e-9)
        braking = KEY_STEP / (KEY_TICKS * TICK)
        squared = self._sideways / bends + 2 * braking * np.maximum(ahead - reach, 0.0)
        return min(self._cruise, sqrt(squared.min())), min(max(turn, TURN.low), TURN.high)


def _press(steps: int, wanted: float) -> int:
    """Up, down or no key: a press must bring the setting closer to what is wanted."""
    gap = wanted / KEY_STEP - steps
    return 0 if abs(gap) <= 0.5 + 1e-9 else 1 if gap > 0 else -1
