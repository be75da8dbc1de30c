"""Whether the tick keeps time while the robot is taught, beside an empty loop."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import numpy as np

from ...controller.tasks.spec import RATE
from ...drivers.sim.circuits import default_track
from ..scripted.coaching import demonstrate_primitives, line_up
from ..scripted.demonstrator import primitives
from ..teacher import RefusedError, Teacher
from .options import Options
from .skills import repeat_lessons, teach_a_session
from .timing import Row

SECONDS, LONG_SECONDS = 20, 20 * 60
PRACTICE = 10.0  # s between demonstrations
PAUSE = 1.0  # s between the coach's acts


def cases(options: Options) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        teach_a_session(skill := Path(folder, "hour.skill"))
        repeat_lessons(skill, hours=1)
        yield from beside_an_empty_loop(skill, LONG_SECONDS if options.long else SECONDS)


def beside_an_empty_loop(skill: Path, seconds: float) -> Iterator[Row]:
    key = skill.with_name("pair.key")
    options = "--driver=sim:racetrack", "--listen=127.0.0.1:0", f"--key={key}"
    with _start_loop(*options, str(skill)) as robot:
        assert robot.stdout
        address = robot.stdout.readline().split()[-1]
        with (
            _start_loop() as empty,
            Teacher(address, key) as driver,
            Teacher(address, key) as coach,
            ThreadPoolExecutor(1) as pool,
        ):
            end = time.monotonic() + seconds
            driving = pool.submit(_drive, driver, end)
            done = _coach(coach, end) + driving.result()
            ours, theirs = (json.loads(each.communicate()[0]) for each in (robot, empty))
    work = ", ".join(f"{count} {what}" for what, count in done.items())
    load = f"load {os.getloadavg()[2]:.1f} on {os.cpu_count()} cores"
    for case, loop, note in ("the robot", ours, work), ("an empty loop", theirs, load):
        late = loop["late"][-len(theirs["late"]) :]
        yield Row(
            f"99.9th-percentile lateness: {case}",
            float(np.quantile(late, 0.999)),
            note=f"missed {sum(int(each * RATE) for each in late)} of {len(late)} ticks; {note}",
            worst=max(late),
        )


def _start_loop(*arguments: str) -> subprocess.Popen[str]:
    command = [sys.executable, "-P", "-m", f"{__package__}.paced", *arguments]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def _drive(teacher: Teacher, end: float) -> Counter[str]:
    """A scripted teacher and the policy take turns."""
    done, rng = Counter[str](), np.random.default_rng(0)
    track, moves = default_track(), list(primitives())
    while time.monotonic() < end:
        with suppress(RefusedError):  # as while an undo is being relearned
            (run,) = demonstrate_primitives(teacher, rng, [moves[rng.integers(len(moves))]])
            done["ticks taught"] += len(run)
            teacher.place(track=track.centreline)
            line_up(teacher, track, rng)
            done["ticks practised"] += len(teacher.practice(PRACTICE))
    return done


def _coach(teacher: Teacher, end: float) -> Counter[str]:
    """Downloads a run, advises on it, and undoes every other piece of advice."""
    done, rng = Counter[str](), np.random.default_rng(0)
    runs = [run for run in teacher.runs() if run.began_with == "policy" and run.ticks > 3 * RATE]
    while time.monotonic() < end:
        run = teacher.run(runs[rng.integers(len(runs))].id)
        start = int(rng.integers(len(run) - 3 * RATE))
        lesson = teacher.advise(run.id, start, start + 3 * RATE, "speed", "-+"[start % 2])
        done.update(["downloads", "pieces of advice"])
        if done["downloads"] % 2:
            teacher.undo(lesson.id)
            done["undos"] += 1
        time.sleep(PAUSE)
    return done
