"""A robot process whose disk fills or stalls, or whose skill others want too."""

import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import pytest

from pacenote.controller.link import messages as m
from pacenote.controller.skill.file import SkillFile
from pacenote.controller.skill.soundness import check_sound
from pacenote.controller.supervisor.archivist import NOT_RESPONDING, STALL
from pacenote.tools import RefusedError, Teacher
from pacenote.tools.local_robot import LocalRobot
from pacenote.tools.sync import pull
from support.commands import mistake
from support.live_base import eventually
from support.namespace import MOUNTS, namespace, run_or_skip
from support.real_time import SPIN, keep_driving, missed_ticks
from support.sizes import sizes


def test_a_full_disk_is_reported_the_robot_drives_home_and_nothing_is_lost(taught_once, tmp_path):
    disk, filler = tmp_path / "disk", tmp_path / "disk" / "filler"

    def fill():
        with suppress(OSError):
            filler.write_bytes(bytes(2**21))

    def story():
        run_or_skip("mount", "-t", "tmpfs", "-o", "size=2M", "tmpfs", disk)
        skill = shutil.copy(taught_once, disk / "s")
        with (
            LocalRobot(skill, lockstep=True) as robot,
            Teacher(robot.address, robot.key) as teacher,
        ):
            before, run = teacher.lessons(), teacher.runs()[-1]
            fill()
            shown = teacher.arm("teacher")
            assert [teacher.pulse(SPIN).applied for _ in range(40)][-1] == SPIN
            teacher.stop()
            with pytest.raises(RefusedError, match="disk is full"):
                teacher.advise(run.id, 0, 9, "speed", "+")
            assert "disk is full" in teacher.pulse().storage and teacher.lessons() == before
            with pytest.raises(RefusedError, match="not saved"):
                teacher.arm("policy")
            filler.unlink()
            eventually(lambda: teacher.lessons() and not teacher.pulse().storage)
            assert [(x.run, x.stop) for x in teacher.lessons()[len(before) :]] == [(shown.id, 40)]
        fill()
        whole = skill.read_bytes()
        with (
            LocalRobot(skill, lockstep=True) as robot,
            Teacher(robot.address, robot.key) as teacher,
        ):
            teacher.arm("teacher")
            assert teacher.pulse(SPIN).moving and "cannot use" in teacher.telemetry.storage
        assert skill.read_bytes() == whole

    disk.mkdir()
    with namespace(MOUNTS) as inside:
        inside(story)


@sizes("seconds", 0.7, 30)
def test_a_stalled_disk_costs_no_tick_and_no_lesson(skill, seconds, report):
    """Holding the file's write lock makes each of the robot's writes hang."""
    with LocalRobot(skill) as robot, Teacher(robot.address, robot.key) as teacher:
        with missed_ticks(teacher) as missed, closing(sqlite3.connect(skill)) as hog:
            hog.execute("BEGIN IMMEDIATE")
            stops = keep_driving(teacher, seconds)
            teacher.stop()
            problem = teacher.pulse().storage
        last = eventually(lambda: teacher.pulse().driver == "nobody" and teacher.telemetry)
        eventually(lambda: [x for x in teacher.runs() if x.id == last.run and x.outcome])
        assert len(teacher.run(last.run)) == last.run_ticks
        assert teacher.lessons()[-1].kind == "demonstration"
    report(f"missed ticks {missed}, stops {dict(stops)}")
    if seconds > STALL:
        assert problem == NOT_RESPONDING or "locked" in problem
        assert missed["robot"] <= missed["empty loop"] + seconds / 10


@sizes("lessons", 4, 100)
def test_pulls_and_a_second_writer_while_someone_teaches(skill, tmp_path, lessons):
    copy = tmp_path / "pulled"

    def teach():
        with Teacher(robot.address, robot.key) as teacher:
            for _ in range(lessons):
                run = teacher.demonstrate(lambda _: SPIN, seconds=1.5)
                advice = teacher.advise(run.id, 5, 25, "turn", "+")
                teacher.undo(advice.id)

    with (
        LocalRobot(skill, lockstep=True) as robot,
        Teacher(robot.address, robot.key) as laptop,
        ThreadPoolExecutor(1) as thread,
    ):
        teaching, was_over = thread.submit(teach), False
        while not was_over:
            was_over = teaching.done()
            pull(laptop, copy)
            with SkillFile(copy) as pulled:
                contents = pulled.contents()
                check_sound(contents.emptied(), contents)
                pages = [list(pulled.pages(run)) for run in contents.runs]
        teaching.result()
        assert "in use by a running robot" in mistake("undo", skill)
        assert contents == laptop.ask(m.GetContents())
        assert len(contents.lessons) == 2 + 2 * lessons
        with SkillFile(skill) as original:
            assert pages == [list(original.pages(run)) for run in contents.runs]
