"""A scripted person who watches a practice run and gives advice on up to five stretches of it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from ...controller.policy.support import SUPPORT_KAPPA
from ...drivers.interface import Vector
from ...drivers.sim.racetrack import LEFT_THE_TRACK, ROBOT_RADIUS, SPEED, TICK, Variant
from ...drivers.sim.track import Track

SECOND = round(1 / TICK)

# A person's limits.
MAX_SEGMENTS = 5
JITTER = 3  # ticks, either way, at each end
LONGEST_STEERING, LONGEST_FASTER = 2 * SECOND, 3 * SECOND

# What the person looks for.
STRAY = 0.3  # m from the middle
TOO_FAST, ROOM_TO_SPARE = 0.7, 0.5  # of the grip
EARLY = 0.3  # of a lap
UNLIKE = 0.08  # 1/m between the path's curvature and the arc back to the middle
NEARLY_STRAIGHT = 0.3  # rad/s
FAR_OUT = 0.6  # of the room to that side
IN_A_BEND = 0.1  # 1/m
FLAT_OUT = 0.97 * SPEED.high
SPEEDING_UP = 0.75  # m/s gained in half a second
SHORTEST_STEERING, SHORTEST_FASTER = 8, 15  # ticks

STOOD_STILL, NO_SUPPORT = "stood still", "no support"
_OPPOSITE = {"+": "-", "-": "+", "tighten": "loosen", "loosen": "tighten"}

Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Seen:
    """One practice run as the person sees it, one row a tick."""

    pose: Vector  # x, y, heading
    speed: Vector
    turn: Vector
    kappa: Vector  # how unusual the distance to the nearest stored point is
    along: float  # m into the track at which the run started
    outcome: str  # "lap", "left the track", "stood still", "no support" or anything else


@dataclass(frozen=True)
class Advice:
    start: int
    stop: int  # excluded
    operator: str
    parameter: str


class Critic:
    def __init__(
        self, track: Track, variant: Variant, rng: np.random.Generator, wrong_signs: float = 0.05
    ) -> None:
        self._track, self._variant, self._rng = track, variant, rng
        self._wrong_signs = wrong_signs

    def review(self, run: Seen) -> list[Advice]:
        """At most five pieces of advice, the most pressing first."""
        ticks = len(run.pose)
        if ticks < SHORTEST_STEERING:
            return []
        view = _View(self._track, self._variant, run)
        stalled = run.outcome in (STOOD_STILL, NO_SUPPORT)
        cut_short = stalled or run.outcome == LEFT_THE_TRACK
        kept_for_faster = 2 if not cut_short else 1 if view.covered >= EARLY else 0

        chosen = [view.stall()] if stalled else []
        for remedy in view.steering():
            chosen += remedy[: MAX_SEGMENTS - kept_for_faster - len(chosen)]
            if len(chosen) == MAX_SEGMENTS - kept_for_faster:
                break
        if kept_for_faster:
            chosen += islice(view.faster(), MAX_SEGMENTS - len(chosen))
        if len(chosen) < MAX_SEGMENTS:
            chosen += view.credit()
        return [fumbled(advice, ticks, self._rng, self._wrong_signs) for advice in chosen]


def fumbled(advice: Advice, ticks: int, rng: np.random.Generator, wrong_signs: float) -> Advice:
    """As a person gives it: the ends a little off, and now and then the wrong sign."""
    early, late = rng.integers(-JITTER, JITTER + 1, 2).tolist()
    start = min(max(advice.start + early, 0), ticks - 1)
    stop = min(max(advice.stop + late, start + 1), ticks)
    wrong = rng.random() < wrong_signs and advice.operator not in ("credit", "goal")
    parameter = _OPPOSITE[advice.parameter] if wrong else advice.parameter
    return replace(advice, start=start, stop=stop, parameter=parameter)


class _View:
    """What can be read from a run's path and speeds, and which ticks are still free of advice."""

    def __init__(self, track: Track, variant: Variant, run: Seen) -> None:
        self._run = run
        along, offset = follow(track, run)
        self.covered = (along[-1] - run.along) / track.length
        self._free = np.ones(len(along), np.bool_)

        speed = np.maximum(run.speed, 0.0)
        aim = track.interpolate(track.samples, along + 0.8 + 0.3 * speed)
        to_aim = (aim - run.pose[:, 0] - 1j * run.pose[:, 1]) * np.exp(-1j * run.pose[:, 2])
        self._arc = 2 * to_aim.imag / np.maximum(np.abs(to_aim) ** 2, 1e-6)
        self._too_little_left = self._arc - run.turn / np.maximum(speed, 0.3)
        self._moving = speed > 0.3

        width = np.where(
            offset > 0, track.interpolate(track.left, along), track.interpolate(track.right, along)
        )
        room = np.maximum(variant.width_scale * width - ROBOT_RADIUS, 1e-3)
        self._stray = _peak_ahead(np.abs(offset), SECOND)
        self._outness = _peak_ahead(np.abs(offset) / room, SECOND)

        bend = np.abs(track.curvatures)
        self._bend = track.interpolate(bend, along)
        glance = along + np.linspace(0, 1, 10)[:, None] * (1.0 + speed)
        self._coming_grip = speed**2 * track.interpolate(bend, glance).max(axis=0) / variant.grip
        self._cornering_grip = speed**2 * np.maximum(np.abs(self._arc), self._bend) / variant.grip

    def stall(self) -> Advice:
        """A nudge for the last second. The steering that led there may need advice as well."""
        ticks = len(self._free)
        return Advice(max(ticks - SECOND, 0), ticks, "speed-step", "+")

    def steering(self) -> Iterator[list[Advice]]:
        """The remedy for each stretch that was steered badly, worst first."""
        error = self._too_little_left
        straying = self._moving & (self._stray > STRAY)
        badness = np.abs(error) * self._outness
        worst = [
            best_window(badness, start, stop, LONGEST_STEERING)
            for side in (1, -1)
            for start, stop in stretches(straying & (side * error > UNLIKE), SHORTEST_STEERING)
        ]
        worst.sort(key=lambda ends: -badness[slice(*ends)].sum())
        for start, stop in worst:
            if self._free[start:stop].all():
                yield self._remedy(start, stop)

    def faster(self) -> Iterator[Advice]:
        """Stretches with room to go faster, slowest first."""
        speed = self._run.speed
        safe = (self._stray <= STRAY) & (self._coming_grip < ROOM_TO_SPARE)
        # A robot that is already gathering speed, as from the start, needs no telling.
        dawdling = _peak_ahead(speed, SECOND // 2) < np.minimum(speed + SPEEDING_UP, FLAT_OUT)
        candidates = [
            (first, min(first + LONGEST_FASTER, stop))
            for start, stop in stretches(safe & dawdling & self._free, SHORTEST_FASTER)
            for first in range(start, stop - SHORTEST_FASTER + 1, LONGEST_FASTER)
        ]
        for start, stop in sorted(candidates, key=lambda ends: speed[slice(*ends)].mean()):
            in_a_bend = self._bend[start:stop].mean() > IN_A_BEND
            yield self._take(start, stop, "both" if in_a_bend else "speed", "+")

    def credit(self) -> list[Advice]:
        """The least supported second that was driven well, if any was poorly supported."""
        kappa = self._run.kappa
        good = self._free & self._moving & (self._stray <= STRAY)
        seconds = [best_window(kappa, *ends, SECOND) for ends in stretches(good, SECOND)]
        poor = [ends for ends in seconds if kappa[slice(*ends)].mean() > SUPPORT_KAPPA]
        if not poor:
            return []
        start, stop = max(poor, key=lambda ends: kappa[slice(*ends)].mean())
        return [self._take(start, stop, "credit", "+")]

    def _remedy(self, start: int, stop: int) -> list[Advice]:
        ticks = slice(start, stop)
        error, turn = self._too_little_left[ticks].mean(), self._run.turn[ticks].mean()
        more = error * turn > 0
        if more and self._cornering_grip[ticks].max() > TOO_FAST:
            approach = max(start - SECOND, 0)
            free = approach < start and self._free[approach:start].all()
            slower = [self._take(approach, start, "speed", "-")] if free else []
            return [*slower, self._take(start, stop, "curve", "tighten")]
        if abs(turn) < NEARLY_STRAIGHT:
            return [self._take(start, stop, "turn-step", "+" if error > 0 else "-")]
        if self._outness[ticks].max() > FAR_OUT:
            return [self._take(start, stop, "curve", "tighten" if more else "loosen")]
        return [self._take(start, stop, "turn", "+" if more else "-")]

    def _take(self, start: int, stop: int, operator: str, parameter: str) -> Advice:
        self._free[start:stop] = False
        return Advice(start, stop, operator, parameter)


def follow(track: Track, run: Seen) -> tuple[Vector, Vector]:
    """The distance along the track, and the offset to its left, at every tick."""
    places, along = [], run.along
    for x, y in run.pose[:, :2].tolist():
        along, offset = track.locate(x, y, along)
        places.append((along, offset))
    along, offset = np.array(places).T
    return along, offset


def _peak_ahead(values: Vector, ticks: int) -> Vector:
    padded = np.pad(values, (0, ticks), "edge")
    return np.lib.stride_tricks.sliding_window_view(padded, len(values)).max(axis=0)


def stretches(mask: Mask, shortest: int) -> list[tuple[int, int]]:
    """The start and stop of each unbroken stretch of true ticks that is long enough."""
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2)
    return [(start, stop) for start, stop in edges.tolist() if stop - start >= shortest]


def best_window(score: Vector, start: int, stop: int, longest: int) -> tuple[int, int]:
    """The part of a stretch, no longer than `longest`, with the highest total score."""
    if stop - start <= longest:
        return start, stop
    first = start + int(np.convolve(score[start:stop], np.ones(longest), "valid").argmax())
    return first, first + longest
