"""Stops a robot that has a laser before it reaches anything that the laser sees.

The zone is the ground that the robot would sweep if it reacted late and then braked. It knows
nothing of tasks or learning.
"""

import math
from cmath import phase, rect
from collections import deque
from collections.abc import Sequence

import numpy as np

from ...drivers.ground import arc
from ...drivers.interface import Body, Reading
from ..tasks.spec import PERIOD
from ..tasks.task import STANDING_SPEED
from .limiter import Limiter

REACTION = 0.25  # s from a stop being decided to the base braking
BRAKING = 0.8  # of the acceleration limit that the base declares
MARGIN = 0.05  # m around the robot
STANDOFF = 0.15  # m more, the way that it is going
CREEP = 0.3  # m/s, wherever no laser looks
SCANS_KEPT = 3  # most beams may be missing, so one scan can overlook a leg
SPACING = 0.04  # m between the places checked along the way
MOST_PLACES = 200
BEYOND = np.linspace(0, STANDOFF, 5)[1:]
MOTIONS = ("speed", "strafe", "turn")
SIDES = ("ahead", "to the left", "behind", "to the right")

Motion = tuple[complex, float]  # m/s forward + i * left, and rad/s


class StopZone:
    def __init__(self, body: Body, limiter: Limiter, on: bool = True) -> None:
        moves = any(each.kind == "rate" for each in body.actuators)
        self._lasers = [
            (body.sensors.index(sensor), body.slots[sensor.name], laser, sensor.period)
            for sensor, laser in (body.lasers if on and moves else ())
        ]
        rates = {a.name: (i, a) for i, a in enumerate(body.actuators) if a.kind == "rate"}
        if self._lasers and not ("speed" in rates and rates["speed"][1].unit == "m/s"):
            raise ValueError(
                f"{body.name} has a laser, but no speed actuator in m/s, which the stop zone "
                "needs; declare one, or give --no-stop-zone"
            )
        self._limiter = limiter
        self._commanded = [rates[name][0] if name in rates else None for name in MOTIONS]
        self._measured = [body.slots.get(name) for name in MOTIONS]
        changes = {name: rates[name][1].max_change for name in MOTIONS if name in rates}
        self._unwinding = changes.pop("turn", math.inf)
        self._braking = BRAKING * min(changes.values(), default=1.0)
        self._radius = max((laser.radius for _, laser in body.lasers), default=0.0)
        self.forget()

    def forget(self) -> None:
        """The robot has been put somewhere else."""
        self._stamps = [-math.inf] * len(self._lasers)
        self._scans = [deque[np.ndarray](maxlen=SCANS_KEPT) for _ in self._lasers]
        self._now = math.inf

    def pace(self, action: Sequence[float]) -> float:
        """The share of its rates that the robot may use: it creeps where it cannot see."""
        if not self._lasers:
            return 1.0
        asked = dict(zip(self._limiter.names, action, strict=True))
        way = complex(asked.get("speed", 0.0), asked.get("strafe", 0.0))
        seen = (laser.faces(phase(way), at.stop - at.start) for _, at, laser, _ in self._lasers)
        return CREEP / abs(way) if abs(way) > CREEP and not any(seen) else 1.0

    def watch(
        self, reading: Reading, now: float, action: Sequence[float], pace: float
    ) -> str | None:
        """Why the robot must not take this action. Call on every tick, whoever drives."""
        if not self._lasers:
            return None
        command = self._limiter.preview(action, pace)
        asked = [0.0 if index is None else command[index] for index in self._commanded]
        felt = [
            float(reading.values[slot.start]) if slot else usual
            for slot, usual in zip(self._measured, asked, strict=True)
        ]
        if not abs(sum(felt)) < 1e3:  # the sensor check names that fault
            felt = asked
        if self._commanded[2] is None:  # it steers by some other means
            asked[2] = felt[2]
        wanted, actual = ((complex(each[0], each[1]), each[2]) for each in (asked, felt))
        delay = self._remember(reading, now, actual)
        # A base lags its commands. Jitter at rest is no motion, or nobody could back away.
        motions = [wanted, actual] if abs(actual[0]) > STANDING_SPEED else [wanted]
        for motion in motions:
            if motion[0] and (point := self._intruder(motion, delay)) is not None:
                gap = max(abs(point) - self._radius, 0.0)
                side = SIDES[round(phase(point) / (math.pi / 2)) % 4]
                return f"something is in the stop zone, {gap:.1f} m {side}"
        return None

    def _remember(self, reading: Reading, now: float, motion: Motion) -> float:
        """Keep the last scans in the robot's frame; returns how late it may be to brake."""
        elapsed, self._now = min(max(now - self._now, 0.0), 1.0), now
        turned = motion[1] * elapsed
        shift, unturn = motion[0] * arc(elapsed, turned), rect(1.0, -turned)
        blind = 0.0
        for which, (index, slot, laser, period) in enumerate(self._lasers):
            scans, stamp = self._scans[which], reading.stamps[index]
            for points in scans:
                points -= shift
                points *= unturn
            if stamp != self._stamps[which]:
                self._stamps[which] = stamp
                scans.append(laser.points(reading.values[slot]))
            # A scan is a sweep old when it comes, and the next may be late.
            blind = max(blind, period + min(max(now - stamp, period), 3 * period))
        return blind + REACTION + PERIOD

    def _intruder(self, motion: Motion, delay: float) -> complex | None:
        """The nearest point that this motion would come too close to, and closer than it is."""
        speed, turn = abs(motion[0]), motion[1]
        stopping = speed / self._braking
        length = speed * (delay + stopping / 2) + STANDOFF
        clearance = self._radius + MARGIN
        points = np.concatenate([np.empty(0, complex), *(p for s in self._scans for p in s)])
        points = points[abs(points) < length + clearance]
        if not len(points):
            return None
        count = min(math.ceil(length / SPACING), MOST_PLACES)
        # Speed and turn are braked apart, so the path is not one arc.
        step = (delay + stopping) / count
        braked = np.maximum((np.arange(count) + 0.5) * step - delay, 0.0)
        turns = math.copysign(step, turn) * np.maximum(
            abs(turn) - braked * min(self._unwinding, 1e6), 0.0
        )
        ways = np.exp(1j * (phase(motion[0]) + turns.cumsum() - turns / 2))
        path = (ways * (speed - braked * self._braking) * step).cumsum()
        path = np.concatenate([path, path[-1] + ways[-1] * BEYOND])
        closest = abs(points[:, None] - path).min(axis=1)
        hit = points[closest < np.minimum(abs(points), clearance)]
        return complex(hit[abs(hit).argmin()]) if len(hit) else None
