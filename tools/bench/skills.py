"""Racetrack skills that hold hours of lessons, made from a short simulated session."""

import itertools
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from ...controller.skill.file import Chunk, SkillFile
from ...controller.skill.runs import SHOWN, RunInfo, new_id
from ...controller.supervisor.recorder import CHUNK_TICKS
from ...controller.tasks.spec import RATE
from ...drivers.sim.circuits import default_track
from ...drivers.sim.racetrack import STANDARD
from ..local_robot import LocalRobot
from ..scripted.coaching import coach_one_run, demonstrate_primitives
from ..scripted.critic import Critic
from ..teacher import Teacher

PRACTICE_RUNS = 20
DEMONSTRATED = 1 / 3  # of the time; the rest is practice that was advised
NOISE = 0.03  # of each input's spread, so that no repeat is a duplicate


def teach_a_session(path: Path) -> None:
    """What `pacenote demo` teaches."""
    track, rng = default_track(), np.random.default_rng(0)
    with LocalRobot(path, lockstep=True) as robot, Teacher(robot.address, robot.key) as teacher:
        demonstrate_primitives(teacher, rng)
        critic = Critic(track, STANDARD, rng)
        for _ in range(PRACTICE_RUNS):
            coach_one_run(teacher, track, critic, rng)


def repeat_lessons(path: Path, hours: float) -> None:
    """Repeat a skill's runs and their lessons, until those that were taught on last `hours`."""
    rng = np.random.default_rng(0)
    with SkillFile(path) as skill:
        create = skill.task, skill.recipe
    with SkillFile(path, create) as skill:
        taught = {each.run: each.kind in SHOWN for each in skill.lessons()}
        runs = {way: [skill.run(id) for id in taught if taught[id] == way] for way in (True, False)}
        ticks = {way: sum(run.ticks for run in each) for way, each in runs.items()}
        repeats = {way: itertools.cycle(each) for way, each in runs.items()}
        chunks: list[Chunk] = []
        while (total := sum(ticks.values())) < hours * 3600 * RATE:
            shown = ticks[True] < DEMONSTRATED * total
            run = next(repeats[shown])
            chunks += _repeated(skill, run, rng)
            ticks[shown] += run.ticks
        skill.append(chunks)


def _repeated(skill: SkillFile, run: RunInfo, rng: np.random.Generator) -> Iterator[Chunk]:
    ticks, sensors = skill.ticks(run.id, 0, run.ticks).copy(), skill.sensors(run.id)
    seen = ticks["observation"]
    seen += rng.normal(0, NOISE * np.nanstd(seen, axis=0), seen.shape)
    twin = replace(run, id=new_id())
    for start in range(0, run.ticks, CHUNK_TICKS):
        stop = min(start + CHUNK_TICKS, run.ticks)
        part = ticks[start:stop].tobytes(), sensors[start:stop].tobytes()
        yield Chunk(replace(twin, ticks=stop), *part)
    for lesson in skill.lessons():
        if lesson.run == run.id:
            yield Chunk(twin, b"", b"", replace(lesson, id=new_id(), run=twin.id))
