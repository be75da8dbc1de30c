"""A skill whose task is a file: the worked example over the bridge, and rederiving."""

from dataclasses import replace

import numpy as np
import pytest

from pacenote.controller.advice.operators import Child, Operator
from pacenote.controller.skill.file import SkillFile
from pacenote.controller.skill.fitting import open_skill
from pacenote.controller.tasks.catalog import make_task
from pacenote.drivers.bridge.emulator import BridgeEmulator
from pacenote.drivers.laser_base import laser_body
from pacenote.drivers.sim.corridor import BEAMS, LASER, Corridor
from pacenote.tools.local_robot import LocalRobot
from support.commands import pacenote
from support.corridor import EXAMPLE, demonstrate, keep_right, practise
from support.field import Field

TEXT = EXAMPLE.read_text() + '[actions.mode]\ninternal = true\nlabels = ["a", "b"]\n'
GOAL = '[inputs.goal]\nkind = "goal"\n'
RICHER = (
    TEXT.replace("count = 7", "count = 10") + '[inputs.turn]\nkind = "action"\n[inputs.speed]\n'
)


def test_it_learns_the_corridor_over_the_bridge_and_is_coached_to_keep_right(tmp_path):
    with BridgeEmulator(Corridor()) as base, Field(tmp_path / "s", base, EXAMPLE) as field:
        demonstrate(field, 55)
        demonstrate(field, 55, seed=1, way=-1)
        run, before, straight, gone = practise(field, 35)
        assert run.outcome == "time is up" and gone[-1] > 14
        assert abs(before[straight].mean()) < 0.1

        keep_right(field, run, before, straight)
        run, after, still_straight, gone = practise(field, 35)
        assert run.outcome == "time is up" and gone[-1] > 14
        assert after[still_straight].mean() < before[straight].mean() - 0.05

        field.carry_home()
        run = field.arm("policy", seconds=10)
        field.hold(None, 60)
        field.world.person = complex(field.world.truth[0] + 0.85, field.world.truth[1])
        assert "stop zone" in field.finish(run).outcome
        assert field.world.clearance > 0.1 and not field.world.bumps


def task(folder, text, body=Corridor.body):
    (folder / "task.toml").write_text(text)
    return make_task(folder / "task.toml", body)


def teach(folder, text):
    """The same two short drives, whatever the task."""
    folder.mkdir(exist_ok=True)
    (folder / "task.toml").write_text(text)
    with Field(folder / "skill", Corridor(), folder / "task.toml") as field:
        for turn in 0.1, -0.1:
            if field.task.locator:
                field.pilot.mark("goal", (3, turn, 0))
            field.arm("teacher")
            field.hold((0.4, turn, 0), 20)
            field.hold((0.3, -turn, 1), 20)
            field.stop()
        field.skill.put_operator(Operator("mine", (Child("keep"),), {"x": ("right",)}))
    return folder / "skill"


def recorded(path):
    with SkillFile(path) as skill:
        ticks = np.concatenate([skill.ticks(run.id, 0, run.ticks) for run in skill.runs()])
        return skill.task, ticks, skill.lessons()


@pytest.mark.parametrize("more", ["", GOAL])
def test_rederiving_gives_what_teaching_with_the_new_features_would_have(tmp_path, more):
    skill = teach(tmp_path / "old", TEXT + more)
    _, old, lessons = recorded(skill)
    with open_skill(
        skill, task(tmp_path, RICHER.replace("rate = 5", "rate = 10") + more)
    ) as opened:
        assert opened.recipe.stride == 3
    spec, new, kept = recorded(skill)
    wanted_spec, wanted, _ = recorded(teach(tmp_path / "new", RICHER + more))
    assert (spec, kept) == (wanted_spec, lessons)
    assert new["observation"] == pytest.approx(wanted["observation"], abs=1e-5)
    for column in "t", "control", "pose", "asked", "applied":
        assert (new[column] == old[column]).all()


def test_a_change_that_cannot_be_rederived_loses_nothing(tmp_path):
    skill = teach(tmp_path, TEXT)
    spec, ticks, _ = recorded(skill)
    turned, finer = replace(LASER, first=0.0), replace(LASER, step=LASER.step / 2)
    for text, body, cause in [
        (TEXT + GOAL, Corridor.body, "run 1: no goal was recorded"),
        (EXAMPLE.read_text(), Corridor.body, r"actions now lack mode \(a, b\)"),
        (TEXT.replace('"a", "b"', '"b", "a"'), Corridor.body, "actions now lack mode"),
        (RICHER.replace("operators.keep", "operators.hug"), Corridor.body, "operator 'keep'"),
        (TEXT, laser_body("x", finer, 2 * BEAMS), "add laser .720 beams"),
        (TEXT, laser_body("x", turned, BEAMS), "point other ways"),
        (TEXT, laser_body("x", LASER, BEAMS, turn=1.0), "does not fit this robot"),
    ]:
        with pytest.raises(ValueError, match=cause):
            open_skill(skill, task(tmp_path, text, body))
    with pytest.raises(ValueError, match=r"does not fit|task file"):
        open_skill(skill, make_task("positioning", Corridor.body))

    failing = task(tmp_path, RICHER)
    answers = iter([failing.observe_rows])
    failing.observe_rows = lambda *rows: next(answers)(*rows)
    with pytest.raises(StopIteration):  # after the first run has been rewritten
        open_skill(skill, failing)
    assert (recorded(skill)[0], recorded(skill)[1].tobytes()) == (spec, ticks.tobytes())


def test_the_skill_remembers_its_task(tmp_path):
    skill, file = tmp_path / "skill", tmp_path / "hall.toml"
    file.write_text(EXAMPLE.read_text())
    with LocalRobot(skill, "sim:corridor", options=("--task", str(file))):
        file.unlink()
    with LocalRobot(skill, "sim:corridor"):
        file.write_text(pacenote("inspect", skill, "--task").stdout)
    assert make_task(file, Corridor.body).spec == make_task(EXAMPLE, Corridor.body).spec
