"""A robot process and the Teacher client, over loopback."""

import math
import socket
from contextlib import ExitStack

import numpy as np
import pytest

from pacenote.controller.link import messages as m
from pacenote.controller.link import server
from pacenote.controller.link.address import parse_address
from pacenote.controller.link.keys import ensure_key
from pacenote.tools import LinkError, RefusedError, Teacher
from pacenote.tools.local_robot import LocalRobot


@pytest.fixture
def robot(skill, tmp_path):
    with LocalRobot(skill, lockstep=True, key=tmp_path / "pair.key") as robot:
        yield robot
        assert robot.errors() == ""


@pytest.fixture
def teacher(robot):
    with Teacher(robot.address, key=robot.key) as teacher:
        yield teacher


def test_the_documented_example_in_real_time(skill):
    with LocalRobot(skill) as robot, Teacher(robot.address, key=str(robot.key)) as teacher:
        run = teacher.practice(seconds=3.2)
        lesson = teacher.advise(run.id, 30, 60, "speed", "+")
        assert lesson.id in [each.id for each in teacher.lessons()]
        teacher.undo(lesson.id)
        assert lesson.id not in [each.id for each in teacher.lessons()]
        assert run.outcome == "time is up"
        assert len(run) <= 96 <= len(run) + teacher.telemetry.missed
        assert np.median(np.diff(run["t"])) == pytest.approx(1 / 30, rel=0.1)
        assert run.info.distance > 3


def test_bad_input_is_named_and_changes_nothing(teacher):
    run, before = teacher.practice(seconds=2), teacher.lessons()
    for call, cause in [
        (lambda: teacher.advise(run.id, 0, 9, "fly", "+"), "unknown operator 'fly'"),
        (lambda: teacher.advise(run.id, 0, 9, "curve", "+"), "'tighten' or 'loosen'"),
        (lambda: teacher.advise(run.id, 0, 61, "speed", "+"), "outside the run, which has 60"),
        (lambda: teacher.advise(run.id, -1, 9, "speed", "+"), "outside the run"),
        (lambda: teacher.advise(run.id, 9, 9, "speed", "+"), "empty"),
        (lambda: teacher.advise(run.id, 0, math.nan, "speed", "+"), "stop must be a whole number"),
        (lambda: teacher.advise("nope", 0, 9, "speed", "+"), "no run 'nope'"),
        (lambda: teacher.undo("nope"), "no lesson 'nope'"),
        (lambda: teacher.pulse([1.0]), "one number each for speed, turn"),
        (lambda: teacher.pulse([1.0, math.nan]), "finite"),
        (lambda: teacher.practice(seconds=-1), "above zero"),
        (lambda: teacher.practice(), "seconds or laps"),
        (lambda: teacher.place(track=[[0, 0, 0]]), "rows of x and y"),
        (lambda: teacher.request(m.Done()), "not a request"),
    ]:
        with pytest.raises(ValueError, match=cause):
            call()
    assert (teacher.lessons(), teacher.runs()[-1].id) == (before, run.id)
    assert teacher.advise(run.id, np.int64(0), np.int64(60), "speed", "+").stop == 60


def test_a_wrong_key_is_named(robot, tmp_path):
    ensure_key(tmp_path / "other.key")
    with pytest.raises(LinkError, match="wrong key"):
        Teacher(robot.address, key=tmp_path / "other.key")


def test_one_drives_and_anyone_may_stop(robot, teacher):
    teacher.arm("policy")
    with Teacher(robot.address, key=robot.key) as other:
        with pytest.raises(RefusedError, match="someone else"):
            other.arm("teacher")
        assert other.pulse([0.0, 3.0]).driver == "policy"
        other.send(m.Stop(0))
        assert other.pulse().cause == "stopped by the teacher"


def test_losing_the_link_stops_the_robot_and_advice_is_sent_again(teacher):
    run = teacher.practice(seconds=2)
    teacher.arm("policy")
    teacher.close()
    lesson = teacher.advise(run.id, 0, 30, "speed", "+")
    assert teacher.lessons().count(lesson) == 1
    assert (teacher.pulse().driver, teacher.pulse().cause) == ("nobody", "lost the teacher")


def test_an_acknowledged_lesson_and_the_emergency_stop_survive_a_kill(robot, teacher, skill):
    lesson = teacher.advise(teacher.practice(seconds=2).id, 0, 30, "speed", "+")
    teacher.stop(emergency=True)
    robot.process.kill()
    robot.process.wait()
    with (
        LocalRobot(skill, lockstep=True, key=robot.key) as again,
        Teacher(again.address, key=robot.key) as teacher,
    ):
        assert teacher.lessons()[-1] == lesson
        with pytest.raises(RefusedError, match="emergency stop"):
            teacher.practice(seconds=1)
        teacher.release()
        assert len(teacher.practice(seconds=1)) == 30


def test_sigterm_ramps_the_robot_to_rest_and_closes_the_run(skill):
    with LocalRobot(skill) as robot, Teacher(robot.address, key=robot.key) as teacher:
        teacher.arm("teacher")
        while teacher.pulse([1.0, 0.0]).applied[0] < 1.0:
            assert teacher.telemetry.driver == "teacher"
        robot.process.terminate()
        while teacher.telemetry.moving:
            teacher.pulse([1.0, 0.0])
        assert teacher.telemetry.cause == "the robot is shutting down"
        assert robot.process.wait(30) == 0


def test_idle_strangers_and_junk_do_not_keep_the_teacher_out(robot):
    address = parse_address(robot.address)
    with ExitStack() as sockets:
        for _ in range(2 * server.MAX_HANDSHAKES):
            sockets.enter_context(socket.create_connection(address)).sendall(b"GET /")
        junk = sockets.enter_context(socket.socket(type=socket.SOCK_DGRAM))
        for size in (0, 7, 40, 5000):
            junk.sendto(bytes(size), address)
        with Teacher(robot.address, key=robot.key) as teacher:
            assert teacher.practice(seconds=1).outcome == "time is up"


def test_with_a_damaged_skill_the_robot_can_still_be_driven_home(skill):
    damaged = bytes(100) + skill.read_bytes()[100:]
    skill.write_bytes(damaged)
    with LocalRobot(skill, lockstep=True) as robot, Teacher(robot.address, robot.key) as teacher:
        teacher.arm("teacher")
        for _ in range(20):
            telemetry = teacher.pulse([1.0, 0.0])
        assert telemetry.applied == (1.0, 0.0)
        assert "damaged" in telemetry.storage and "damaged" in robot.errors()
    assert skill.read_bytes() == damaged


def test_a_run_longer_than_a_page_arrives_whole(teacher):
    run = teacher.practice(seconds=280)
    assert len(run) == 8400 > m.TICKS_PER_PAGE
    assert np.diff(run["t"]) == pytest.approx(1 / 30)
