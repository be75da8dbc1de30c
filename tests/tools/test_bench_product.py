"""The means by which the whole product is measured."""

import os
import subprocess
import sys

import pytest

from pacenote.controller.skill.file import SkillFile
from pacenote.controller.tasks.spec import RATE
from pacenote.tools.bench import skills, usage
from support.rig import Rig


def test_repeats_make_up_the_time_with_a_third_demonstrated(tmp_path):
    with Rig(path := tmp_path / "s") as rig:
        rig.demonstrate(1.5, 90)
        rig.advise(rig.practise(60), 20, 50, "both", "+")
    skills.repeat_lessons(path, 1 / 60)
    with SkillFile(path) as skill:
        ticks = {"demonstration": 0, "advice": 0}
        for lesson in skill.lessons():
            ticks[lesson.kind] += len(skill.ticks(lesson.run, 0, skill.run(lesson.run).ticks))
    assert 60 * RATE <= sum(ticks.values()) < 65 * RATE
    assert ticks["demonstration"] == pytest.approx(20 * RATE, abs=100)


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_memory_includes_a_child_process():
    program = "held = b'x' * 80_000_000; print(flush=True); input()"
    before, pipe = usage.megabytes(os.getpid()), subprocess.PIPE
    with subprocess.Popen([sys.executable, "-c", program], stdin=pipe, stdout=pipe) as child:
        child.stdout.readline()
        assert 80 < usage.megabytes(child.pid) < 120
        assert usage.megabytes(os.getpid()) > before + 50
        child.communicate(b"\n")
