"""The commands that a person waits for, each in a new process, on a small skill and a large one."""

import resource
import subprocess
import tempfile
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from ...drivers.sim.circuits import default_track
from ..local_robot import LocalRobot
from ..scripted.coaching import demonstrate_primitives
from ..subcommand import PACENOTE
from ..teacher import Teacher
from .options import Options
from .skills import repeat_lessons, teach_a_session
from .timing import Row


def cases(options: Options) -> Iterator[Row]:
    yield min((_run("--help") for _ in range(5)), key=lambda row: row.seconds)
    with tempfile.TemporaryDirectory() as name:
        small, large = Path(name, "small.skill"), Path(name, "large.skill")
        with (
            LocalRobot(small, lockstep=True) as robot,
            Teacher(robot.address, robot.key) as teacher,
        ):
            demonstrate_primitives(teacher, np.random.default_rng(0))
        teach_a_session(large)
        repeat_lessons(large, hours := 10 if options.long else 1)
        for size, skill in ("9 demonstrations", small), (f"{hours} h", large):
            yield from (replace(row, case=f"{size}: {row.case}") for row in on_a_skill(skill))


def on_a_skill(skill: Path) -> Iterator[Row]:
    """As the robot leaves it, with its snapshot."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        copy, track = folder / "copy.skill", folder / "track.csv"
        with LocalRobot(skill) as robot:
            key = f"--key={robot.key}"
            yield _run("pull", robot.address, copy, key)
            yield replace(_run("pull", robot.address, copy, key), case="pull, with nothing new")
            yield _run("undo", copy)
            yield _run("push", copy, robot.address, key)
        np.savetxt(track, default_track().centreline, delimiter=",")
        yield _run("inspect", skill)
        yield _run("doctor", skill, "--driver=sim:racetrack", f"--key={folder / 'key'}")
        yield _run("evaluate", skill, "--track", track)
        yield _run("compose", folder / "composed.skill", skill)
        yield _run("export", skill, folder / "tables")


def _run(*arguments: str | Path) -> Row:
    command = [*PACENOTE, *arguments]
    start, used = time.perf_counter(), _childrens_cpu()
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    seconds = time.perf_counter() - start
    if done.returncode:
        raise RuntimeError(f"{arguments[0]} failed: {done.stderr or done.stdout}")
    return Row(str(arguments[0]), seconds, note=f"{_childrens_cpu() - used:.2f} s of CPU")


def _childrens_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
