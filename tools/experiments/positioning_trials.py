"""One seed of one way of teaching a simulated base to park, or to follow a sinusoid."""

from cmath import rect
from math import pi, tau
from typing import Any

import numpy as np

from ...controller.advice.operators import GOAL
from ...controller.tasks.locator import seen_from
from ...controller.tasks.positioning import TOLERANCE
from ...controller.tasks.spec import PERIOD
from ...drivers.ground import Pose
from ...drivers.interface import Vector
from ...drivers.sim.track import Track, as_rows
from ..scripted.demonstrator import Demonstrator
from ..scripted.onlooker import SIDEWAYS, Watched, review_following, review_parking
from ..scripted.parker import Parker
from ..scripted.yard import Hand, Yard
from .trials import Row

FIRST_GOALS, MORE_GOALS, TEST_GOALS = 10, 30, 60
NEAREST, FARTHEST = 1.0, 4.0  # m to a goal
MORE_PASSES, TEST_PASSES = 10, 10
AMPLITUDE, WAVELENGTH, FINISH = 0.6, 6.0, 12.0  # m
RUN_OUT = 6.3  # m of straight, of which the demonstrator drives 2

DEMONSTRATOR, BOLD, CAREFUL = "demonstrator", "bold demonstrator", "careful demonstrator"
FIRST, MORE, MORE_BOLD = "first demonstrations", "more demonstrations", "more, bold demonstrations"
ALL_CAREFUL, CAREFUL_ADVICE = "careful demonstrations", "advice on a careful route"
ADVICE, NO_GOAL, ONLY_GOAL = "advice", "advice without the goal", "the goal operator alone"

PARKERS = {BOLD: {"speed": 3.0, "sideways": SIDEWAYS, "closing": 1.2}}
DRIVERS: dict[str, dict[str, Any]] = {
    BOLD: {"speed": 3.0, "sideways": SIDEWAYS},
    CAREFUL: {"speed": 0.6},
}
SHOWN_BY = {MORE_BOLD: BOLD, ALL_CAREFUL: CAREFUL}
PEOPLE = (DEMONSTRATOR, BOLD, CAREFUL)


def random_goal(rng: np.random.Generator) -> Pose:
    """Anywhere in the half-plane ahead, facing up to a quarter turn off the way there."""
    bearing, twist = rng.uniform(-pi / 2, pi / 2, 2).tolist()
    place = rect(rng.uniform(NEAREST, FARTHEST), bearing)
    return Pose(place.real, place.imag, bearing + twist)


def sinusoid() -> Track:
    x = np.arange(0, FINISH + RUN_OUT, 0.1)
    y = AMPLITUDE * (1 - np.cos(tau * np.minimum(x, FINISH) / WAVELENGTH))
    return Track(as_rows(x + 1j * y), closed=False)


def parking(seed: int, method: str) -> list[Row]:
    # Separate streams, so that every method meets the same goals.
    practice, unseen, rng = np.random.default_rng(seed).spawn(3)

    def hand(goal: Pose, who: str) -> Hand:
        person = Parker(rng, **PARKERS.get(who, {}))
        return lambda pose, *rates: (
            None if person.finished else person.keys(seen_from(pose, goal), *rates)
        )

    with Yard("positioning", seed) as yard:
        for number in range(_teaching_runs(method, FIRST_GOALS, MORE_GOALS)):
            goal = random_goal(practice)
            if number < FIRST_GOALS:
                yard.drive(goal, hand(goal, DEMONSTRATOR))
            elif method in (MORE, *SHOWN_BY):
                yard.drive(goal, hand(goal, SHOWN_BY.get(method, DEMONSTRATOR)))
            else:
                advice = review_parking(yard.drive(goal), goal, rng, method != NO_GOAL)
                yard.advise(each for each in advice if method != ONLY_GOAL or each.operator == GOAL)
        times, misses = [], []
        for _ in range(TEST_GOALS):
            goal = random_goal(unseen)
            run = yard.drive(goal, hand(goal, method) if method in PEOPLE else None, keep=False)
            miss = seen_from(yard.pose, goal)
            misses.append((abs(miss.position), abs(miss.heading)))
            if max(misses[-1]) <= TOLERANCE:
                times.append(len(run.pose) * PERIOD)
        metres, radians = np.median(misses, axis=0).tolist()
        figures = {"done": len(times) / TEST_GOALS, "seconds": _mean(times)}
        return [_row(yard, method) | figures | {"metres": metres, "radians": radians}]


def following(seed: int, method: str) -> list[Row]:
    rng, line = np.random.default_rng(seed), sinusoid()

    def hand(who: str) -> Hand:
        person = Demonstrator(line, rng, **DRIVERS.get(who, {}))
        return lambda pose, speed, _: None if person.finished else person.keys(pose.values, speed)

    lays_the_route = CAREFUL if method in (ALL_CAREFUL, CAREFUL_ADVICE) else DEMONSTRATOR
    with Yard("route", seed) as yard:
        for number in range(_teaching_runs(method, 1, MORE_PASSES)):
            if number == 0:
                yard.drive(Pose(), hand(lays_the_route))
            elif method in (ADVICE, CAREFUL_ADVICE):
                yard.advise(review_following(yard.drive(Pose()), line, rng))
            else:
                yard.drive(Pose(), hand(SHOWN_BY.get(method, DEMONSTRATOR)))
        runs = [
            yard.drive(Pose(), hand(method) if method in PEOPLE else None, keep=False)
            for _ in range(TEST_PASSES)
        ]
        paths = [_to_the_finish(run) for run in runs if run.pose[:, 0].max() >= FINISH]
        figures = {
            "done": len(paths) / TEST_PASSES,
            "seconds": _mean([len(path) * PERIOD for path in paths]),
            "metres": _mean([_rms_offset(line, path) for path in paths]),
        }
        return [_row(yard, method) | figures]


def _teaching_runs(method: str, first: int, more: int) -> int:
    return 0 if method in PEOPLE else first if method == FIRST else first + more


def _row(yard: Yard, method: str) -> Row:
    row = {"task": yard.task.spec.name, "method": method}
    taught = {"lessons": len(yard.skill.lessons()), "points": len(yard.desk.model())}
    return row if method in PEOPLE else row | taught


def _to_the_finish(run: Watched) -> Vector:
    return run.pose[: (run.pose[:, 0] >= FINISH).argmax(), :2]


def _rms_offset(line: Track, path: Vector) -> float:
    along, squares = 0.0, []
    for x, y in path.tolist():
        along, offset = line.locate(x, y, along)
        squares.append(offset**2)
    return float(np.sqrt(np.mean(squares)))


def _mean(values: list[float]) -> float | None:
    return float(np.mean(values)) if values else None
