"""The scripted people at work on a simulated robot, through its link like anyone else."""

import math

import numpy as np

from ...controller.link.messages import Telemetry
from ...controller.skill.runs import Lesson
from ...controller.tasks.spec import RATE
from ...drivers.sim.track import Track
from ..evaluation import SLOWEST_LAP
from ..run import Run
from ..teacher import Teacher
from .critic import Critic, Seen
from .demonstrator import Demonstrator, primitives

NUDGE = 0.3  # m


def demonstrate(teacher: Teacher, person: Demonstrator) -> Run:
    """Let `person` drive from where the robot stands until they have finished."""
    last: tuple[float, ...] | None = None

    def sticks(telemetry: Telemetry) -> tuple[float, float] | None:
        nonlocal last
        if person.finished or telemetry.pose is None:
            return None
        speed = math.dist(telemetry.pose[:2], (last or telemetry.pose)[:2]) * RATE
        last = telemetry.pose
        return person.keys(telemetry.pose, speed)

    return teacher.demonstrate(sticks)


def demonstrate_primitives(teacher: Teacher, rng: np.random.Generator) -> list[Run]:
    runs = []
    for track in primitives():
        teacher.place(track=track.centreline, closed=False)
        runs.append(demonstrate(teacher, Demonstrator(track, rng)))
    return runs


def coach_one_run(
    teacher: Teacher, track: Track, critic: Critic, rng: np.random.Generator
) -> tuple[Run, list[Lesson]]:
    """Watch up to a lap from a random standing start, then give the critic's advice."""
    teacher.place(start := rng.random())
    while teacher.pulse().support is None:  # from some places in a hairpin it sees no lane
        teacher.place(start := (start + NUDGE / track.length) % 1)
    run = teacher.practice(laps=1, seconds=track.length / SLOWEST_LAP)
    speed, turn = run["observation"][:, :2].T
    seen = Seen(run["pose"], speed, turn, run["support"], start * track.length, run.outcome or "")
    return run, [
        teacher.advise(run.id, advice.start, advice.stop, advice.operator, advice.parameter)
        for advice in critic.review(seen)
    ]
