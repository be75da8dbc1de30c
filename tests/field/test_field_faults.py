"""The faults in README.md that no other test covers, and a check that its table is true."""

import re
import signal
import threading
import time
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from pacenote.controller.link import messages as m
from pacenote.controller.supervisor.assembly import assemble
from pacenote.controller.supervisor.pacer import Pacer
from pacenote.controller.supervisor.settings import Settings
from pacenote.controller.supervisor.telemetry import telemetry
from pacenote.controller.supervisor.watchdog import LIMIT, Watchdog
from pacenote.tools import Teacher
from pacenote.tools.local_robot import LocalRobot
from support.live_base import eventually
from support.real_time import SPIN
from support.rig import Bench, Rig
from support.sizes import sizes

TESTS = Path(__file__).parents[1]


def test_every_fault_in_the_table_names_tests_that_exist():
    text = (TESTS / "field" / "README.md").read_text().split("## Faults")[1]
    rows = [line for line in text.splitlines() if line.startswith("|")][2:]
    assert len(rows) == 22
    for row in rows:
        named = re.findall(r"`([\w/]+\.py)::(\w+)`", row)
        assert named, row
        for file, test in named:
            assert f"\ndef {test}(" in (TESTS / file).read_text(), f"{file} has no {test}"


@sizes("seconds", 0.4, 2)
def test_sticks_that_queue_while_the_robot_is_frozen_are_dropped(skill, seconds):
    with LocalRobot(skill) as robot, Teacher(robot.address, robot.key) as teacher:
        run = eventually(lambda: teacher.arm("teacher"))
        now = teacher.pulse(SPIN)
        robot.process.send_signal(signal.SIGSTOP)
        try:
            time.sleep(seconds / 2)
            for _ in range(30):
                teacher.send(m.Pulse(now.tick, now.stops, (3.0, 0.0)))
                time.sleep(seconds / 60)
        finally:
            robot.process.send_signal(signal.SIGCONT)
        eventually(lambda: teacher.pulse().driver == "nobody" and not teacher.telemetry.moving)
        assert teacher.telemetry.missed > 4
        assert not teacher.run(run.id)["asked"][:, 0].any()


def test_an_exception_in_the_tick_halts_the_body_and_is_not_hidden(skill, tmp_path):
    world, settings = Bench(), Settings(skill, "", listen="127.0.0.1:0", key=tmp_path / "key")
    world.tamper = lambda reading: 1 / (2 - len(world.commands))
    with assemble(world, settings) as robot, pytest.raises(ZeroDivisionError):
        robot.run()
    assert world.halts >= 1


def test_the_watchdog_halts_a_body_whose_tick_has_stopped():
    halted, began = threading.Event(), time.monotonic()
    with closing(Watchdog(halted.set)):
        assert halted.wait(10) and time.monotonic() - began >= LIMIT
    assert LIMIT < 0.2


def test_a_slow_loop_is_recorded_with_its_true_times_and_shown(skill):
    clock = [0.0]
    pacer = Pacer(lambda: clock[0], lambda seconds: clock.__setitem__(0, clock[0] + seconds))
    with Rig(skill) as rig:
        rig.pilot.tick(*pacer.wait())
        run = rig.arm("teacher")
        for _ in range(20):
            clock[0] += 0.08
            rig.authority.hear("teacher", m.Pulse(*rig.echo, SPIN))
            rig.pilot.tick(*pacer.wait())
        shown = telemetry(rig.pilot, rig.desk, pacer)
        rig.stop()
        assert np.diff(rig.ticks(run)["t"]) == pytest.approx([0.08] * 19)
    assert shown.missed in (27, 28) and shown.late > 0.04


def test_steps_of_the_wall_clock_change_nothing(tmp_path, monkeypatch):
    def teach(name):
        with Rig(tmp_path / name) as rig:
            rig.demonstrate(ticks=90)
            rig.advise(rig.practise(40), 10, 30, "speed", "+")
            times = rig.ticks(rig.practise(40))["t"].tolist()
            return rig.world.commands, times, [run.number for run in rig.skill.runs()]

    steady, steps = teach("steady"), np.random.default_rng(0)
    monkeypatch.setattr(time, "time", lambda: steps.uniform(0, 4e9))
    assert teach("stepping") == steady
