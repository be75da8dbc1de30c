"""The on-board side as a whole, on the simulated racetrack. No peer does this job."""

import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from ...controller.supervisor.pacer import Pacer
from ...controller.tasks.spec import RATE
from ...drivers.sim.circuits import default_track
from ...drivers.sim.racetrack import STANDARD
from ..evaluation import drive_lap, load_model
from ..local_robot import LocalRobot
from ..scripted.coaching import coach_one_run, demonstrate_primitives
from ..scripted.critic import Critic
from ..teacher import Teacher
from .timing import Row

PRACTICE_RUNS = 20
BUSY_SECONDS = 20


def cases() -> Iterator[Row]:
    track, rng = default_track(), np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as folder:
        skill = Path(folder, "coached.skill")
        with (
            LocalRobot(skill, lockstep=True) as robot,
            Teacher(robot.address, robot.key) as teacher,
        ):
            demonstrate_primitives(teacher, rng)
            critic = Critic(track, STANDARD, rng)
            for _ in range(PRACTICE_RUNS):
                coach_one_run(teacher, track, critic, rng)

        model, start = load_model(skill), time.thread_time()
        ticks = len(drive_lap(model, "", track, STANDARD, 0).trace)
        spent = time.thread_time() - start
        yield Row("a tick flat out, simulator included", spent / ticks, note=f"{len(model)} points")

        start = time.perf_counter()
        with LocalRobot(skill) as robot:
            yield Row("supervisor ready", time.perf_counter() - start)
            with Teacher(robot.address, robot.key) as teacher:
                yield from _lessons(teacher)
                yield from _busy_ticks(robot, teacher)


def _lessons(teacher: Teacher) -> Iterator[Row]:
    run = max(teacher.runs(), key=lambda each: each.ticks)
    advice = []
    yield _timed(
        "advice stored and in effect",
        lambda: advice.append(teacher.advise(run.id, 100, 190, "speed", "+").id),
    )
    yield _timed("undo", lambda: teacher.undo(advice.pop()), f"{len(teacher.lessons())} lessons")
    yield _timed("download a run", lambda: teacher.run(run.id), f"{run.ticks} ticks")


def _timed(case: str, call: Callable[[], object], note: str = "") -> Row:
    times = []
    for _ in range(7):
        time.sleep(0.01)  # clear of the link's rate limit
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return Row(case, statistics.median(times), note=note)


def _busy_ticks(robot: LocalRobot, driver: Teacher) -> Iterator[Row]:
    """The policy drives in real time while a second teacher advises, undoes and downloads."""
    run, missed = driver.runs()[-1], driver.pulse().missed
    with ThreadPoolExecutor(2) as pool, Teacher(robot.address, robot.key) as other:
        driving, idling = pool.submit(driver.practice, BUSY_SECONDS), pool.submit(_empty_loop)
        while not driving.done():
            other.undo(other.advise(run.id, 0, run.ticks, "speed-step", "-").id)
            other.run(run.id)
    missed = driver.pulse().missed - missed
    for case, times, lost in (
        ("the robot while lessons are redone", driving.result()["t"], missed),
        ("an empty loop beside it", *idling.result()),
    ):
        jitter = np.abs(np.diff(times) - 1 / RATE).max()
        yield Row(f"worst tick jitter: {case}", jitter, note=f"{lost} of {len(times)} missed")


def _empty_loop() -> tuple[list[float], int]:
    pacer = Pacer()
    return [pacer.wait()[1] for _ in range(BUSY_SECONDS * RATE)], pacer.missed
