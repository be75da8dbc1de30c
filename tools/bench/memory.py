"""Whether a robot's memory stays flat through simulated hours of driving and teaching."""

import itertools
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ...controller.tasks.spec import RATE
from ...drivers.sim.circuits import default_track
from ..local_robot import LocalRobot
from ..scripted.coaching import demonstrate_primitives, watch_one_run
from ..teacher import Teacher
from .options import Options
from .skills import teach_a_session
from .timing import Row
from .usage import megabytes

HOURS, LONG_HOURS = 0.5, 10
READINGS = 5


def cases(options: Options) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        teach_a_session(skill := Path(folder, "coached.skill"))
        with (
            LocalRobot(skill, lockstep=True) as robot,
            Teacher(robot.address, robot.key) as teacher,
        ):
            runs, ticks, pid = _runs(teacher), 0, robot.process.pid
            for hours in np.linspace(0, LONG_HOURS if options.long else HOURS, 1 + READINGS)[1:]:
                start, sizes = time.perf_counter(), []
                while not sizes or ticks < hours * 3600 * RATE:
                    ticks += next(runs)
                    sizes.append(megabytes(pid))
                note = f"median {np.median(sizes):.0f} MB, at most {megabytes(pid, peak=True):.0f}"
                note += f"; {len(teacher.lessons()):,} lessons"
                yield Row(f"to simulated hour {hours:g}", time.perf_counter() - start, note=note)


def _runs(teacher: Teacher) -> Iterator[int]:
    """Each step is an advised lap, with some undoing and demonstrating. Gives its ticks."""
    track, rng = default_track(), np.random.default_rng(1)
    for number in itertools.count():
        run, _ = watch_one_run(teacher, track, rng)
        yield len(run)  # by now the tick has let go of any replaced model
        start = int(rng.integers(1 + len(run) // 2))
        stop = min(start + 3 * RATE, len(run))
        lesson = teacher.advise(run.id, start, stop, "speed", "+-"[number % 2])
        if number % 3 == 0:
            teacher.undo(lesson.id)
        if number % 20 == 0:
            yield sum(map(len, demonstrate_primitives(teacher, rng)))
            teacher.place(track=track.centreline)
