"""A scripted person who watches a base park, or follow a line, and advises on five stretches.

The limits are those of the racetrack's critic.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice

import numpy as np

from ...controller.advice.operators import GOAL
from ...controller.tasks.locator import seen_from
from ...controller.tasks.positioning import TOLERANCE
from ...drivers.ground import Pose
from ...drivers.interface import Vector
from ...drivers.sim.track import Track
from .critic import (
    LONGEST_FASTER,
    LONGEST_STEERING,
    MAX_SEGMENTS,
    NEARLY_STRAIGHT,
    SECOND,
    SHORTEST_FASTER,
    SHORTEST_STEERING,
    SPEEDING_UP,
    STOOD_STILL,
    Advice,
    Mask,
    best_window,
    fumbled,
    stretches,
)
from .parker import STEERING, aim

WRONG_SIGNS = 0.05
KEPT_FOR_FASTER = 2  # segments, after a run that went well
NOTICED = 0.2  # rad/s between the turn and the one that the person would make
STRAY = 0.1  # m from the line
SIDEWAYS = 2.0  # m/s^2 that looks safe
BRAKING = 1.0  # m/s^2, likewise
SPARE = 0.75  # of the safe pace; below it, one "faster" stays safe


@dataclass(frozen=True)
class Watched:
    """One run as seen from beside it: the true path and speeds, one row a tick."""

    pose: Vector
    speed: Vector
    turn: Vector
    outcome: str


def review_parking(
    run: Watched, goal: Pose, rng: np.random.Generator, resets_goal: bool = True
) -> list[Advice]:
    goals = [seen_from(Pose(*row), goal) for row in run.pose.tolist()]
    distance = np.abs([each.position for each in goals])
    ahead, heading = np.array([(each.position.real, each.heading) for each in goals]).T
    there = distance < TOLERANCE
    # The first approach ends where the goal, having come near, falls behind.
    passed = np.flatnonzero((distance < 5 * TOLERANCE) & (ahead < 0))
    reached = int(passed[0]) if len(passed) else len(goals) - 1
    arrived = run.outcome == "arrived"

    gain = np.maximum(STEERING, 2.25 * run.speed / np.maximum(distance, TOLERANCE))
    wanted = np.clip(gain * [aim(each) for each in goals], -2.0, 2.0)
    approaching = ~there & (np.arange(len(goals)) <= reached)
    rolling = np.abs(run.speed) / np.sqrt(2 * BRAKING * np.maximum(distance, TOLERANCE / 2))
    spinning = np.abs(run.turn) / np.sqrt(4 * BRAKING * np.maximum(np.abs(heading), TOLERANCE))
    pace = np.maximum(rolling, spinning * there)
    review = _Review(run, (wanted - run.turn) * approaching, pace)

    first = []
    if resets_goal and not (arrived and there[reached]):
        first.append(Advice(max(reached + 1 - LONGEST_FASTER, 0), reached + 1, GOAL, "here"))
    if run.outcome == STOOD_STILL:
        last = goals[-1]
        rolls = abs(last.position.real) > TOLERANCE / 2
        error = last.position.real if rolls else last.heading if there[-1] else aim(last)
        operator = "speed-step" if rolls else "turn-step"
        first.append(Advice(len(goals) - SECOND, len(goals), operator, "+" if error > 0 else "-"))
    return review.advice(first, arrived, rng)


def review_following(run: Watched, line: Track, rng: np.random.Generator) -> list[Advice]:
    places = [(0.0, 0.0)]
    for x, y, _ in run.pose.tolist():
        places.append(line.locate(x, y, places[-1][0]))
    along, offset = np.array(places[1:]).T
    target = line.interpolate(line.samples, along + 0.8 + 0.3 * run.speed)
    to_target = (target - run.pose[:, :2] @ [1, 1j]) * np.exp(-1j * run.pose[:, 2])
    wanted = run.speed * 2 * to_target.imag / np.maximum(np.abs(to_target) ** 2, 1e-6)
    straying = np.convolve(np.abs(offset) > STRAY, np.ones(SECOND))[SECOND - 1 :] > 0  # soon
    review = _Review(run, (wanted - run.turn) * straying, np.zeros(len(along)))
    stalled = [Advice(len(along) - SECOND, len(along), "speed-step", "+")]
    return review.advice(stalled * (run.outcome == STOOD_STILL), run.outcome == "arrived", rng)


class _Review:
    """`too_little_left` is in rad/s, and `pace` is the share of what leaves room to stop."""

    def __init__(self, run: Watched, too_little_left: Vector, pace: Vector) -> None:
        self._run, self._error = run, too_little_left
        self._pace = np.maximum(pace, np.sqrt(np.abs(run.speed * run.turn) / SIDEWAYS))
        self._free: Mask = np.ones(len(pace), np.bool_)

    def advice(
        self, first: list[Advice], went_well: bool, rng: np.random.Generator
    ) -> list[Advice]:
        remedies = chain(first, self._slower(), self._steering())
        chosen = list(islice(remedies, MAX_SEGMENTS - KEPT_FOR_FASTER * went_well))
        if went_well:
            chosen += islice(self._faster(), MAX_SEGMENTS - len(chosen))
        return [fumbled(each, len(self._free), rng, WRONG_SIGNS) for each in chosen]

    def _slower(self) -> Iterator[Advice]:
        for ends in stretches(self._pace > 1, SHORTEST_STEERING):
            yield self._take(*best_window(self._pace, *ends, LONGEST_STEERING), "both", "-")

    def _steering(self) -> Iterator[Advice]:
        badness = np.abs(self._error)
        found = [
            best_window(badness, *ends, LONGEST_STEERING)
            for side in (1, -1)
            for ends in stretches((side * self._error > NOTICED) & self._free, SHORTEST_STEERING)
        ]
        for start, stop in sorted(found, key=lambda ends: -badness[slice(*ends)].sum()):
            error, turn = self._error[start:stop].mean(), self._run.turn[start:stop].mean()
            if abs(turn) < NEARLY_STRAIGHT:
                yield self._take(start, stop, "turn-step", "+" if error > 0 else "-")
            else:
                yield self._take(start, stop, "turn", "+" if error * turn > 0 else "-")

    def _faster(self) -> Iterator[Advice]:
        speed = self._run.speed
        soon = np.pad(speed, (0, SECOND // 2), "edge")[SECOND // 2 :]
        dawdling = (self._pace < SPARE) & (soon < speed + SPEEDING_UP) & self._free
        found = [
            (first, min(first + LONGEST_FASTER, stop))
            for start, stop in stretches(dawdling, SHORTEST_FASTER)
            for first in range(start, stop - SHORTEST_FASTER + 1, LONGEST_FASTER)
        ]
        for start, stop in sorted(found, key=lambda ends: self._pace[slice(*ends)].mean()):
            yield self._take(start, stop, "both", "+")

    def _take(self, start: int, stop: int, operator: str, parameter: str) -> Advice:
        self._free[start:stop] = False
        return Advice(start, stop, operator, parameter)
