"""Pull, review and push, against a robot process."""

import hashlib
import json
import subprocess
import sys
from contextlib import closing

import numpy as np
import pytest

from pacenote.controller.link import messages as m
from pacenote.controller.skill import parcel
from pacenote.controller.skill.file import SkillFile
from pacenote.controller.supervisor.reviewer import reviewing
from pacenote.drivers.sim.corridor import Corridor
from pacenote.drivers.sim.plane import Plane
from pacenote.tools import LinkError, RefusedError, Teacher
from pacenote.tools.local_robot import LocalRobot
from pacenote.tools.sync import pull, push
from support.corridor import EXAMPLE, demonstrate
from support.faulty_link import FaultyLink
from support.field import Field
from support.rig import Rig


@pytest.fixture(scope="module")
def robot(tmp_path_factory):
    skill = tmp_path_factory.mktemp("robot") / "robot.skill"
    with Rig(skill) as rig:
        rig.demonstrate(), rig.practise()
    with LocalRobot(skill, lockstep=True) as robot:
        robot.skill = skill
        yield robot
        assert robot.errors() == ""


@pytest.fixture
def teacher(robot):
    with Teacher(robot.address, robot.key) as teacher:
        teacher.place()
        yield teacher


@pytest.fixture
def copy(teacher, tmp_path):
    pull(teacher, tmp_path / "copy.skill")
    return tmp_path / "copy.skill"


def contents(path):
    with SkillFile(path) as skill:
        return skill.contents()


def without_core(*arguments):
    """The command, on a laptop that has neither the core nor any extra."""
    barred = ["pacenote.fastcore", "pacenote.drivers", "aiohttp", "serial", "termios"]
    code = (
        f"import sys; sys.modules.update(dict.fromkeys({barred})); import pacenote.tools.__main__"
    )
    command = [sys.executable, "-P", "-c", code, *map(str, arguments), "--json"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.stderr == ""
    return json.loads(done.stdout)


def test_both_sides_teach_and_neither_loses_anything(robot, teacher, tmp_path):
    copy, key = tmp_path / "copy.skill", f"--key={robot.key}"
    run = teacher.practice(seconds=2).id
    regretted = teacher.advise(run, 0, 20, "turn", "+")
    assert without_core("pull", robot.address, copy, key)["lessons"] == len(teacher.lessons(True))
    assert contents(copy) == contents(robot.skill)
    with reviewing(copy, robot.key) as address, Teacher(address, robot.key) as reviewer:
        assert reviewer.robot.offline
        assert reviewer.explain(run, 30) == teacher.explain(run, 30)
        ours = reviewer.advise(run, 20, 50, "speed", "+")
        reviewer.undo(regretted.id)
        for driver in "teacher", "policy":
            with pytest.raises(RefusedError, match="there is no robot"):
                reviewer.arm(driver)
    theirs = teacher.advise(teacher.practice(seconds=1).id, 0, 20, "speed", "-")
    pulled = pull(teacher, copy)
    assert (pulled.lessons, pulled.changed, pulled.left) == (1, 0, 2)
    pushed = without_core("push", copy, robot.address, key)
    assert (pushed["lessons"], pushed["changed"], pushed["left"]) == (1, 1, 0)
    assert teacher.lessons()[-2:] == [theirs, ours]
    assert regretted not in teacher.lessons()
    assert ours.id in teacher.explain(run, 30)
    teacher.redo(regretted.id)
    again = push(teacher, copy)
    assert (again.lessons, again.changed, again.left) == (0, 0, 1)
    pull(teacher, copy)
    assert contents(copy) == contents(robot.skill)


def test_a_pull_during_teaching_is_completed_by_the_next(robot, teacher, tmp_path):
    run, copy = teacher.arm("teacher").id, tmp_path / "copy.skill"
    for _ in range(2):
        for _ in range(20):
            teacher.pulse((0.5, 0.0))
        pull(teacher, copy)
        assert contents(copy).lessons == tuple(teacher.lessons(True))
        assert push(teacher, copy).runs == 0
    assert teacher.pulse((0.5, 0.0)).driver == "teacher"
    teacher.stop()
    assert pull(teacher, copy).lessons == 1
    assert contents(copy) == contents(robot.skill)
    with SkillFile(copy) as here, SkillFile(robot.skill) as there:
        np.testing.assert_array_equal(here.sensors(run), there.sensors(run))
    teacher.undo(teacher.lessons()[-1].id)


def test_only_a_push_that_changes_something_stops_the_policy(teacher, copy):
    teacher.arm("policy")
    push(teacher, copy)
    assert teacher.pulse().driver == "policy"
    with Rig(copy) as rig:
        shown = rig.demonstrate(ticks=60)
    assert push(teacher, copy).runs == 1
    report = teacher.pulse()
    assert (report.driver, report.cause, report.blocker) == (
        "nobody",
        "the skill was changed",
        None,
    )
    numbers = {run.id: run.number for run in teacher.runs()}
    assert list(numbers.values()) == [*range(1, len(numbers) + 1)]
    assert numbers[shown] > 2
    pull(teacher, copy)
    assert {run.id: run.number for run in contents(copy).runs} == numbers


@pytest.mark.parametrize("move", [pull, push])
def test_a_broken_transfer_changes_nothing_and_carries_on(
    robot, teacher, tmp_path, monkeypatch, move
):
    path, shares = tmp_path / "mine.skill", []
    monkeypatch.setattr(m, "UPLOAD_BYTES", 2000)
    if move is push:
        with Rig(path) as rig:
            rig.demonstrate(ticks=60)
    before = teacher.lessons()
    with closing(FaultyLink(robot.address)) as link:

        def cut(share):
            link.down, link.replies = share > 0.2, share <= 0.2

        with Teacher(link.address, robot.key, timeout=0.3) as far, pytest.raises(LinkError):
            move(far, path, cut)
    assert (teacher.lessons(), path.exists()) == (before, move is push)
    assert move(teacher, path, shares.append).lessons == (
        1 if move is push else len(teacher.lessons(True))
    )
    assert shares[0] > 0 or (move is pull and len(shares) < len(teacher.runs()))
    assert not [*tmp_path.glob("*draft*"), *robot.skill.parent.glob("*inbox*")]


def test_a_skill_from_a_task_file_travels_with_its_task_and_refuses_other_inputs(tmp_path):
    skill, copy, turned = (tmp_path / name for name in ("robot.skill", "copy", "turned.toml"))
    turned.write_text(EXAMPLE.read_text().replace("105", "90"))
    with Field(tmp_path / "other", Corridor(), turned):
        pass
    with (
        LocalRobot(skill, "sim:corridor", True, options=(f"--task={EXAMPLE}",)) as robot,
        Teacher(robot.address, robot.key) as teacher,
    ):
        pull(teacher, copy)
        with Field(copy, Corridor(), EXAMPLE) as field:
            demonstrate(field, 2)
        assert push(teacher, copy).lessons == 1
        assert contents(skill).lessons == contents(copy).lessons
        with pytest.raises(ValueError, match="only one has the input wall"):
            push(teacher, tmp_path / "other")


def test_a_foreign_or_damaged_file_changes_nothing(robot, teacher, tmp_path):
    before = contents(robot.skill)
    (tmp_path / "notes").write_text("not a skill")
    with Field(tmp_path / "goal", Plane(), "positioning"), Rig(tmp_path / "other") as rig:
        rig.demonstrate(ticks=30)
    for move, name, cause in [
        (pull, "other", "another skill than the robot's"),
        *((move, "notes", "not a Pacenote skill") for move in (pull, push)),
        *((move, "goal", "task is") for move in (pull, push)),
    ]:
        data = (tmp_path / name).read_bytes()
        with pytest.raises(ValueError, match=cause):
            move(teacher, tmp_path / name)
        assert (tmp_path / name).read_bytes() == data
    digest = hashlib.sha256(b"\xc1\xc1").hexdigest()
    for requests, cause in [
        ([m.Upload(digest, 2, 0, b"\xc1\xc1"), m.Merge(digest)], "cannot be read"),
        ([m.Upload(digest, 2, 0, b"\xc1"), m.Merge(digest)], "incomplete or damaged"),
        ([m.Merge(digest)], "not on the robot"),
        ([m.Upload("../robot.skill", 2)], "SHA-256"),
        ([m.Upload(digest, parcel.MAX_BYTES + 1)], "at most 1 GiB"),
    ]:
        with pytest.raises(RefusedError, match=cause):
            list(map(teacher.ask, requests))
    assert contents(robot.skill) == before
