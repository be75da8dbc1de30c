"""The on-board side as a whole, on an emulated robot with hours of lessons. It has no peer."""

import math
import shutil
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing
from dataclasses import replace
from pathlib import Path

from ...controller.link.messages import Pulse
from ...controller.policy.recipe import LEARNERS
from ...controller.supervisor.assembly import assemble
from ...controller.supervisor.settings import Settings
from ...controller.tasks.spec import RATE
from ...drivers.bridge.emulator import BridgeEmulator
from ...drivers.catalog import open_driver, sleep_a_tick
from ..local_robot import LocalRobot
from ..subcommand import serving
from ..teacher import Teacher
from .options import Options
from .skills import repeat_lessons, teach_a_session
from .timing import Row
from .usage import cpu_seconds, megabytes

WORLD = "sim:racetrack"
TRIES = 5
WATCHED = 5  # s of each kind of driving
TICKS = 5 * RATE


def cases(options: Options) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        teach_a_session(session := Path(folder, "session.skill"))
        for hours in (1, 10) if options.long else (1,):
            shutil.copy(session, skill := Path(folder, f"{hours}.skill"))
            repeat_lessons(skill, hours)
            for measure in (starts, tick_costs, footprint, undos):
                yield from (replace(row, case=f"{hours} h: {row.case}") for row in measure(skill))


def starts(skill: Path) -> Iterator[Row]:
    """The first has no snapshot, and learns every lesson."""
    rows = []
    with _emulated_base() as base:
        for _ in range(1 + TRIES):
            start = time.perf_counter()
            with LocalRobot(skill, base) as robot:
                seconds, pid = time.perf_counter() - start, robot.process.pid
                note = f"{cpu_seconds(pid):.2f} s of CPU; {megabytes(pid):.0f} MB"
                rows.append(Row("supervisor ready", seconds, note=note))
    first, later = rows[0], sorted(rows[1:], key=lambda row: row.seconds)
    yield replace(first, case="supervisor ready, with no snapshot")
    yield later[TRIES // 2].with_worst(later[-1].seconds)


def tick_costs(skill: Path) -> Iterator[Row]:
    """CPU time, from reading the bridge's socket to having written to it, recorded and learned."""
    with tempfile.TemporaryDirectory() as folder, BridgeEmulator(open_driver(WORLD)) as base:
        settings = Settings(skill, base.spec, listen="127.0.0.1:0", key=Path(folder, "key"))
        with closing(base.open()) as driver, assemble(driver, settings) as supervisor:
            pilot, authority = supervisor.pilot, supervisor.pilot.authority

            def tick(pause: Callable[[], object], teaching: bool) -> float:
                now, number = base.step(), authority.tick + 1
                sticks = _weave(number) if teaching else None
                authority.hear("bench", Pulse(authority.tick, authority.stops, sticks))
                pause()
                start = time.thread_time()
                pilot.tick(number, now)
                return time.thread_time() - start

            for who in ("policy", "teacher"):
                for pace, pause in ("at 30 Hz", sleep_a_tick), ("flat out", time.monotonic):
                    for _ in range(2 * RATE):  # to come to rest
                        tick(time.monotonic, teaching=False)
                    pilot.arm("bench", who, (authority.tick, authority.stops))
                    costs = [tick(pause, who == "teacher") for _ in range(TICKS)]
                    if authority.driver != who:
                        raise RuntimeError(f"the robot stopped: {authority.cause}")
                    pilot.stop("timed")
                    case = f"a tick {pace}, the {who} driving"
                    note = f"{len(pilot.policy.model):,} points"
                    yield Row(case, statistics.median(costs), note=note, worst=max(costs))


def footprint(skill: Path) -> Iterator[Row]:
    with (
        _emulated_base() as base,
        LocalRobot(skill, base) as robot,
        Teacher(robot.address, robot.key) as teacher,
    ):
        pid = robot.process.pid
        for doing, act in {
            "disarmed": lambda: time.sleep(WATCHED),
            "the policy driving": lambda: teacher.practice(WATCHED),
            "being taught": lambda: teacher.demonstrate(lambda now: _weave(now.tick), WATCHED),
        }.items():
            start, used = time.perf_counter(), cpu_seconds(pid)
            act()
            share = (cpu_seconds(pid) - used) / (time.perf_counter() - start)
            yield Row(f"CPU each second, {doing}", share, note=f"{share:.1%}; {_memory(pid)}")


def undos(skill: Path) -> Iterator[Row]:
    """By the wall clock, over the link."""
    for learner in LEARNERS[::-1]:  # the default last, so the skill is left with it
        with (
            LocalRobot(skill, options=(f"--learner={learner}",)) as robot,
            Teacher(robot.address, robot.key) as teacher,
        ):
            run, advising, undoing = max(teacher.runs(), key=lambda each: each.ticks), [], []
            for start in range(0, TRIES * 3 * RATE, 3 * RATE):
                began = time.perf_counter()
                lesson = teacher.advise(run.id, start, start + 3 * RATE, "speed", "+")
                advising.append(time.perf_counter() - began)
                time.sleep(0.5)  # a person's second thoughts
                began = time.perf_counter()
                teacher.undo(lesson.id)
                undoing.append(time.perf_counter() - began)
            note = f"{len(teacher.lessons()):,} lessons; {_memory(robot.process.pid)}"
        yield Row(f"advice, {learner}", statistics.median(advising), worst=max(advising))
        yield Row(f"undo it, {learner}", statistics.median(undoing), note=note, worst=max(undoing))


def _memory(pid: int) -> str:
    time.sleep(0.5)  # for the tick to let go of a replaced model
    return f"{megabytes(pid):.0f} MB, at most {megabytes(pid, peak=True):.0f}"


def _weave(tick: int) -> tuple[float, float]:
    return 0.3, 0.1 * math.cos(tick / 10)


def _emulated_base() -> AbstractContextManager[str]:
    """In a process of its own, so that the simulator is not counted as on board."""
    return serving("emulate", "bridge", "--world", WORLD)
