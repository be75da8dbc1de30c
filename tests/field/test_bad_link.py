"""A robot process and its teacher, in real time, with a bad radio between them."""

import random
import statistics
import threading
import time
from contextlib import suppress

import pytest

from pacenote.controller.link import messages as m
from pacenote.controller.policy.trainer import Trainer
from pacenote.controller.skill.file import SkillFile
from pacenote.tools import LinkError, Teacher
from pacenote.tools.local_robot import LocalRobot
from support.live_base import eventually
from support.radio import BAD, CLEAR, FAIR, PARTITION, ROBOT, Radio
from support.real_time import keep_driving, missed_ticks
from support.rig import ring
from support.sizes import sizes

PULSE_EVERY = 0.025  # s, as the console does


@pytest.fixture
def radio():
    with Radio() as radio:
        yield radio


@pytest.fixture
def teacher(radio, skill):
    with (
        radio.on_robot(LocalRobot, skill, options=(f"--listen={ROBOT}:0",)) as robot,
        radio.on_laptop(Teacher, robot.address, robot.key) as teacher,
    ):
        yield teacher
        assert robot.errors() == ""


def beat(teacher, seconds):
    for _ in range(round(seconds / PULSE_EVERY)):
        teacher.watch(0.0)
        teacher.send(m.Pulse(teacher.telemetry.tick, teacher.telemetry.stops))
        time.sleep(PULSE_EVERY)


@sizes("partitions", 2, 100)
def test_braking_begins_within_300_ms_of_silence_and_nothing_resumes(
    radio, teacher, partitions, report
):
    def partition(air):
        teacher.place(track=ring().centreline)
        run = eventually(lambda: teacher.arm("policy"))
        beat(teacher, 0.1)
        radio.air = air
        beat(teacher, 0.15)
        radio.air = PARTITION
        beat(teacher, 0.35 + air.jitter)
        heard, radio.air = radio.heard, CLEAR
        beat(teacher, 0.1)
        eventually(lambda: teacher.pulse().driver == "nobody")
        said = [(when, each) for when, each in radio.said if each.run == run.id]
        first = next(at for at, (_, each) in enumerate(said) if each.driver == "nobody")
        assert all(each.driver == "nobody" for _, each in said[first:])
        when, stopped = said[first]
        if first and stopped.cause == "lost the teacher" and when > heard:  # else it came sooner
            assert stopped.applied[0] < said[first - 1][1].applied[0]
            return when - heard, stopped.late

    def cut_repeatedly():
        airs = [CLEAR, BAD] * (partitions // 2)
        return [eventually(lambda air=air: partition(air)) for air in airs]

    timed = radio.on_laptop(cut_repeatedly)
    delays = [delay for delay, _ in timed]
    report(f"median {statistics.median(delays):.3f} s, worst {max(delays):.3f} s")
    assert statistics.median_low(delays) < 0.3
    if partitions > 2:  # a busy machine may wake the tick late, which the robot reports
        assert max(delay - late for delay, late in timed) < 0.3


@sizes("size", (FAIR, 4), (BAD, 60))
def test_each_acknowledged_lesson_is_applied_once(radio, teacher, skill, size, report):
    (air, count), chance, tries = size, random.Random(0), []
    run, before = teacher.runs()[-1], teacher.lessons()

    def insist(request):
        while True:
            tries.append(teacher.session)
            with suppress(LinkError):
                return teacher.ask(request, timeout=0.1 + 4 * air.jitter)

    def advise():
        for number in range(count):
            radio.air, cut = air, None
            if number % 4 == 1:  # about when the request has arrived, and its reply has not
                cut = threading.Timer(chance.uniform(0, air.jitter), partition)
                cut.start()
            yield insist(m.Advise(f"lesson {number}", run.id, number % 40, 60, "speed", "+"))
            if cut:
                cut.join()

    def partition():
        radio.air = PARTITION
        time.sleep(0.15 + 4 * air.jitter)
        radio.air = air

    acknowledged = radio.on_laptop(list, advise())
    radio.air = CLEAR
    assert radio.on_laptop(teacher.lessons) == before + acknowledged
    assert {each.name: each.lessons for each in teacher.sources()}["advice"] == 1 + count
    with SkillFile(skill) as stored:
        points = len(Trainer(stored).model)
    assert eventually(lambda: teacher.pulse().points == points)
    report(f"{count} lessons over {len(set(tries))} connections or more")


@pytest.mark.soak
def test_a_fair_link_does_not_stop_the_robot(radio, teacher, report):
    """Too short to show a rate; `test_false_stops.py` does that in simulated time."""
    with missed_ticks(teacher) as missed:
        radio.air = FAIR
        stops = radio.on_laptop(keep_driving, teacher, 120)
    report(f"stops {dict(stops)}, missed ticks {missed}")
    assert stops.total() <= missed["empty loop"]
