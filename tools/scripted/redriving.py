"""Scripted people who correct a racetrack robot by driving it, and give no advice."""

import numpy as np

from ...controller.link.messages import Telemetry
from ...controller.skill.runs import LAP
from ...drivers.sim.racetrack import LEFT_THE_TRACK
from ...drivers.sim.track import Track
from ..evaluation import SLOWEST_LAP
from ..run import Run
from ..teacher import LOCKSTEP_STRIDE, Teacher
from .coaching import as_seen, line_up, sticks_of
from .critic import LONGEST_FASTER, MAX_SEGMENTS, STRAY, Seen, follow
from .demonstrator import CRUISE, SIDEWAYS, Demonstrator, drivable

STRETCH = 14.0  # m that are demonstrated again
PAST_A_FAILURE = 4.0  # m of them
RUN_UP = 6.0  # m that are not taught, or every demonstration would teach a slow start
CARE = 1.0, 0.8, 0.6  # the share of their usual pace at each attempt


def worst_stretch(track: Track, seen: Seen) -> float:
    """Where it begins: on the way to a failure, or else where the robot strayed most."""
    along, offset = follow(track, seen)
    if seen.outcome != LAP:
        return float(along[-1]) + PAST_A_FAILURE - STRETCH
    strayed = np.cumsum(offset**2 * np.diff(along, prepend=along[0]))
    return float(along[np.argmax(np.interp(along + STRETCH, along, strayed) - strayed)])


def demonstrate_again(
    teacher: Teacher,
    track: Track,
    start: float,
    rng: np.random.Generator,
    speed: float = CRUISE,
    sideways: float = SIDEWAYS,
) -> None:
    """Drive 14 m of a circuit from `start`, or all of an open track.

    A person who leaves the track undoes that lesson, and tries again with more care.
    """
    begin, distance, run_up = 0.0, drivable(track), 0.0
    if track.closed:
        begin, distance, run_up = (start - RUN_UP) % track.length, RUN_UP + STRETCH, RUN_UP
    for care in CARE:
        teacher.place(begin / track.length, None if track.closed else track.centreline, False)
        person = Demonstrator(track, rng, begin, speed * care, sideways * care, distance=distance)
        sticks, run = sticks_of(person), teacher.arm("teacher")
        telemetry = teacher.pulse(ticks=0)
        while telemetry.driver != "nobody" and (action := sticks(telemetry)):
            telemetry = teacher.pulse(action, teach=person.driven >= run_up)
        if _finish(teacher, run.id).outcome != LEFT_THE_TRACK:
            return
        for lesson in teacher.lessons():
            if lesson.run == run.id:
                teacher.undo(lesson.id)


def supervise_one_run(teacher: Teacher, track: Track, rng: np.random.Generator) -> tuple[Run, Seen]:
    """Watch a lap, and take over for 3 s whenever the robot strays, at most five times."""
    start = along = line_up(teacher, track, rng)
    run, takeovers = teacher.arm("policy", track.length / SLOWEST_LAP, laps=1), 0
    telemetry = teacher.pulse(ticks=0)
    while telemetry.driver != "nobody" and telemetry.pose:
        along, offset = track.locate(telemetry.pose[0], telemetry.pose[1], along)
        telemetry = teacher.pulse(ticks=LOCKSTEP_STRIDE)  # as long as a person takes to react
        if abs(offset) > STRAY and takeovers < MAX_SEGMENTS:
            takeovers += 1
            person = Demonstrator(track, rng, along, keys_at=telemetry.applied)
            telemetry = _take_over(teacher, person, telemetry)
    finished = _finish(teacher, run.id)
    return finished, as_seen(finished, start)


def _take_over(teacher: Teacher, person: Demonstrator, telemetry: Telemetry) -> Telemetry:
    sticks = sticks_of(person)
    for _ in range(LONGEST_FASTER):
        if telemetry.driver == "nobody":
            return telemetry
        telemetry = teacher.pulse(sticks(telemetry))
    if telemetry.driver != "nobody":
        teacher.resume()
        telemetry = teacher.pulse()
        teacher.lessons()  # waits until it is learned, or the computer's speed would change the run
    return telemetry


def _finish(teacher: Teacher, run: str) -> Run:
    teacher.stop()
    while teacher.pulse(ticks=LOCKSTEP_STRIDE).moving:
        pass
    return teacher.run(run)
