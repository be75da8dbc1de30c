"""Real processes, the real link and the real clock. How soon a stop comes is not asserted here."""

import configparser
import json
import signal
import socket
import time
from pathlib import Path

import numpy as np
import pytest

from pacenote.controller.supervisor.ticket import read_ticket
from pacenote.tools import Teacher
from pacenote.tools.local_robot import LocalRobot
from support.commands import mistake, pacenote
from support.live_base import eventually, taught_base

UNIT = Path(__file__).parents[2] / "docs" / "deploy" / "pacenote.service"


def alone(tmp_path, base):
    return LocalRobot(tmp_path / "s", base.spec, key=tmp_path / "key", options=("--autonomous",))


def set_off(robot, base):
    def attempt():
        with Teacher(robot.address, robot.key) as teacher:
            teacher.stop()
            teacher.mark_start()
            teacher.arm_alone(read_ticket(robot.key)[1], seconds=30)
        time.sleep(0.2)
        return base.moving

    eventually(attempt)


@pytest.mark.parametrize("sent", [signal.SIGKILL, signal.SIGSTOP])
@pytest.mark.parametrize("name", ["rmp", "rmp-udp"])
def test_killing_or_freezing_the_robot_stops_the_base_for_good(tmp_path, name, sent):
    with taught_base(name, tmp_path / "s") as base, alone(tmp_path, base) as robot:
        set_off(robot, base)
        robot.process.send_signal(sent)
        try:
            eventually(lambda: not base.moving)
        finally:
            robot.process.send_signal(signal.SIGCONT)
        if sent == signal.SIGSTOP:
            with Teacher(robot.address, robot.key) as teacher:
                eventually(lambda: teacher.pulse().driver == "nobody" and not base.moving)
        assert not base.fallen


def test_arm_starts_and_stops_it_and_a_restart_moves_nothing(tmp_path):
    arm = "arm", "--config", tmp_path / "robot.toml"
    (tmp_path / "robot.toml").write_text('key = "key"')
    assert "no robot on this computer" in mistake(*arm)
    with taught_base("rmp-udp", tmp_path / "s") as base:
        with alone(tmp_path, base) as robot:
            eventually(lambda: "no start mark" in pacenote(*arm, "--status").stdout)
            eventually(lambda: pacenote(*arm, "--mark", "--laps", 1).returncode == 0)
            eventually(lambda: base.moving)
            assert pacenote(*arm, "--stop").stdout == "Stopped.\n"
            eventually(lambda: not base.moving)
            set_off(robot, base)
            robot.process.kill()
            eventually(lambda: not base.moving and base.world.speed == 0)
        rolled = base.world.rolled
        with alone(tmp_path, base) as robot, Teacher(robot.address, robot.key) as teacher:
            assert {teacher.pulse().driver for _ in range(10)} == {"nobody"}
            assert teacher.telemetry.lacks == ("start",)
            with pytest.raises(ValueError, match="on the robot itself"):
                teacher.arm_alone("a paired laptop's guess", laps=1)
        assert base.world.rolled == rolled


def test_arm_takes_a_goal_in_metres_and_degrees_from_where_the_robot_stands(tmp_path):
    options = "--task=positioning", "--autonomous"
    with (
        LocalRobot(tmp_path / "s", "sim:plane", lockstep=True, options=options) as robot,
        Teacher(robot.address, robot.key) as teacher,
    ):
        teacher.set_goal(2, 1, 1)
        teacher.demonstrate(lambda now: (0.5, 0.5), seconds=2)
        x, y, heading = teacher.pulse().pose
        assert min(x, y, heading) > 0.2  # so the robot's frame is not the map's
        arm = "arm", "--key", robot.key, "--seconds", 5, "--goal"
        assert "within 1000 m" in mistake(*arm, 2000, 0, 0)
        assert teacher.pulse().driver == "nobody"

        done = pacenote(*arm, 1.5, -0.5, 30)
        assert done.stdout.startswith("Armed"), done.stderr
        goal, tip = teacher.scenery()["goal"] @ [1, 1j]
        assert goal == pytest.approx(x + 1j * y + (1.5 - 0.5j) * np.exp(1j * heading), abs=0.01)
        assert np.angle(tip - goal) == pytest.approx(heading + np.radians(30), abs=0.01)
        assert teacher.pulse().driver == "policy"


def test_a_route_and_its_marks_over_the_link_and_no_run_alone_without_the_mode(tmp_path):
    with (
        LocalRobot(tmp_path / "s", "sim:plane", lockstep=True) as robot,
        Teacher(robot.address, robot.key) as teacher,
    ):
        assert (teacher.robot.marks, teacher.robot.autonomous) == (("start",), False)
        teacher.demonstrate(lambda now: (0.5, 0.8), seconds=2, teach=False)
        before = teacher.pulse()
        assert before.lacks == ("start",) and "no start mark" in before.blocker
        teacher.mark_start()
        teacher.demonstrate(lambda now: (0.8, 0.0), seconds=8)
        lines, after = teacher.scenery(), teacher.pulse()
        assert lines["start"] == pytest.approx(np.array([[0, 0], [0.5, 0]]), abs=1e-6)
        assert lines["route"][-1] == pytest.approx([6.2, 0], abs=0.2)
        assert after.scenery != before.scenery and after.distance_left < 45
        teacher.place()
        assert teacher.pulse().lacks == ("start",)
        teacher.mark_start()
        with pytest.raises(ValueError, match="without --autonomous"):
            teacher.arm_alone("", laps=1)
        assert teacher.practice(laps=1).outcome == "arrived"


def test_options_win_over_the_file(tmp_path):
    (tmp_path / "robot.toml").write_text('task = "positioning"\nspeed_cap = 2\ndriver = "sim:aibo"')
    options = f"--config={tmp_path / 'robot.toml'}", "--speed-cap=0.5"
    with (
        LocalRobot(tmp_path / "s", "sim:plane", lockstep=True, options=options) as robot,
        Teacher(robot.address, robot.key) as teacher,
    ):
        assert (teacher.robot.robot, teacher.robot.high[0]) == ("plane", 0.5)
        teacher.set_goal(2, 1, 0)
        assert teacher.scenery()["goal"][0].tolist() == [2, 1]


def test_systemd_hears_that_it_is_ready_and_that_the_tick_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # a socket's path is short
    monkeypatch.setenv("NOTIFY_SOCKET", "notify")
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind("notify")
        systemd.settimeout(20)
        with LocalRobot(tmp_path / "s", "sim:plane"):
            first, second = (systemd.recv(999).decode().splitlines() for _ in range(2))
        assert first == ["READY=1", "WATCHDOG=1", "STATUS=disarmed: not armed yet"]
        assert second == first[1:]


def test_the_unit_lets_the_guard_outlive_the_supervisor_and_arms_nothing():
    unit = configparser.ConfigParser()
    unit.read(UNIT)
    service = unit["Service"]
    assert (service["KillMode"], service["OOMPolicy"]) == ("control-group", "stop")
    assert {service["KillSignal"], service["WatchdogSignal"]} == {"SIGTERM", "SIGABRT"}
    assert [key for key in service if key.startswith("exec")] == ["execstart"]


def doctor(*options, cwd):
    done = pacenote("doctor", "s", "--key=key", "--json", *options, cwd=cwd)
    report = json.loads(done.stdout)
    assert done.returncode == (not report["ready"])
    assert all(each["fix"] for each in report["findings"] if each["level"] != "ok")
    return {each["check"]: each for each in report["findings"]}


def test_doctor_moves_nothing_makes_nothing_and_leaves_a_running_robot_alone(tmp_path):
    with taught_base("rmp", tmp_path / "s") as base:
        rolled, base.volts = base.world.rolled, 67.0
        found = doctor("--listen=127.0.0.1:0", "--driver", base.spec, cwd=tmp_path)
        assert {found[check]["level"] for check in ("core", "skill", "task")} == {"ok"}
        assert (found["robot"]["fix"], found["key"]["level"]) == ("charge it", "warning")
        assert base.world.rolled == rolled and not (tmp_path / "key").exists()
        with alone(tmp_path, base) as robot:
            found = doctor("--listen", robot.address, "--driver", base.spec, cwd=tmp_path)
            assert "is running" in found["port"]["text"] and "task" not in found


def test_doctor_names_each_problem(tmp_path):
    (tmp_path / "s").write_text("not a skill")
    (tmp_path / "key").write_text("ab" * 32)
    (tmp_path / "key").chmod(0o644)
    found = doctor("--listen=127.0.0.1:0", f"--driver=rmp:{tmp_path}/tty?model=200", cwd=tmp_path)
    assert {found[check]["level"] for check in ("skill", "key", "robot")} == {"problem"}
    assert "chmod 600" in found["key"]["fix"] and "plug the robot in" in found["robot"]["fix"]
