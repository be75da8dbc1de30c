"""The scripted people at work on a simulated robot, through its link like anyone else."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from ...controller.link.messages import Telemetry
from ...controller.skill.runs import Lesson
from ...controller.tasks.spec import RATE
from ...drivers.sim.track import Track
from ..evaluation import SLOWEST_LAP
from ..run import Run
from ..teacher import Sticks, Teacher
from .critic import Critic, Seen
from .demonstrator import Demonstrator, drivable, primitives

NUDGE = 0.3  # m


def sticks_of(person: Demonstrator) -> Sticks:
    last: tuple[float, ...] | None = None

    def sticks(telemetry: Telemetry) -> tuple[float, float] | None:
        nonlocal last
        if person.finished or telemetry.pose is None:
            return None
        speed = math.dist(telemetry.pose[:2], last[:2]) * RATE if last else telemetry.applied[0]
        last = telemetry.pose
        return person.keys(telemetry.pose, speed)

    return sticks


def demonstrate(teacher: Teacher, person: Demonstrator) -> Run:
    """Let `person` drive from where the robot stands until they have finished."""
    return teacher.demonstrate(sticks_of(person))


def demonstrate_primitives(
    teacher: Teacher, rng: np.random.Generator, tracks: Iterable[Track] = (), **manner: Any
) -> list[Run]:
    """All nine, unless `tracks` are given. `manner` is passed to the demonstrator."""
    runs = []
    for track in tracks or primitives():
        teacher.place(track=track.centreline, closed=False)
        runs.append(demonstrate(teacher, Demonstrator(track, rng, **manner)))
    return runs


def line_up(teacher: Teacher, track: Track, rng: np.random.Generator) -> float:
    """Stand the robot anywhere on its own circuit, or at an open track's start. Metres along."""
    if not track.closed:
        teacher.place(track=track.centreline, closed=False)
        return 0.0
    teacher.place(start := rng.random())
    while teacher.pulse().support is None:  # from some places in a hairpin it sees no lane
        teacher.place(start := (start + NUDGE / track.length) % 1)
    return start * track.length


def watch_one_run(
    teacher: Teacher, track: Track, rng: np.random.Generator, on_trial: str = ""
) -> tuple[Run, Seen]:
    """Up to a lap from a standing start."""
    along = line_up(teacher, track, rng)
    run = teacher.practice(track.length / SLOWEST_LAP, drivable(track) / track.length, on_trial)
    return run, as_seen(run, along)


def as_seen(run: Run, along: float) -> Seen:
    speed, turn = run["observation"][:, :2].T
    return Seen(run["pose"], speed, turn, run["kappa"], along, run.outcome or "")


def give_advice(teacher: Teacher, run: Run, seen: Seen, critic: Critic) -> list[Lesson]:
    return [
        teacher.advise(run.id, advice.start, advice.stop, advice.operator, advice.parameter)
        for advice in critic.review(seen)
    ]


def coach_one_run(
    teacher: Teacher, track: Track, critic: Critic, rng: np.random.Generator
) -> tuple[Run, list[Lesson]]:
    """Watch a run, then give the critic's advice."""
    run, seen = watch_one_run(teacher, track, rng)
    return run, give_advice(teacher, run, seen, critic)
