import math
from dataclasses import replace

import numpy as np
import pytest

from pacenote.controller.policy.trainer import Trainer
from pacenote.controller.skill.file import SkillFile
from pacenote.controller.skill.fitting import open_skill, stored_task
from pacenote.controller.tasks.catalog import make_task
from pacenote.controller.tasks.task_file import read_task
from pacenote.drivers.interface import Laser
from pacenote.drivers.laser_base import laser_body
from support.bags import FORMATS, BagWriter

BEAMS = 36
AHEAD = '[inputs.ahead]\nkind = "sectors"\ndegrees = [-5, 5]\n[actions.speed]\n[actions.turn]\n'


def drive(form="sqlite3", stamped=False):
    """Two seconds towards a wall, with a scan each 0.2 s and a command each 0.5 s."""
    bag = BagWriter(form)
    for i in range(11):
        bag.odometry(i / 5, speed=0.25, x=5.4e6 + i / 16, heading=0.5)
        bag.scan(i / 5, [4.0 - i / 4] * BEAMS)
    for i in range(4):
        bag.command(i / 2, 0.5 - i / 8, i / 4, stamped=stamped)
    return bag


@pytest.mark.parametrize("form", FORMATS)
def test_every_format_gives_each_tick_its_latest_messages(shell, form):
    path = drive(form, stamped=FORMATS.index(form) % 2).save(shell.folder / "drive")
    assert shell.json("import", "skill", path)["samples"] == 60
    _, ticks, sensors = shell.held()
    scan, command = np.arange(60) // 6, np.arange(60) // 15
    assert np.array_equal(ticks["observation"][:, 0], 4.0 - scan / 4)
    assert np.array_equal(ticks["asked"], np.c_[0.5 - command / 8, command / 4])
    assert np.array_equal(sensors[:, :5], [[0.25, 0, i / 16, 0, 0.5] for i in scan])


def test_what_is_stale_or_idle_is_left_out(shell):
    bag = BagWriter()
    for i in [*range(21), *range(26, 31)]:
        bag.scan(i / 5, [1.0] * BEAMS)
    for time, speed in (0, 0.0), (0.5, 0.5), (4, 0.0), (5, 0.25), (1e8, 0.25):
        bag.command(time, speed, 0.0)
    report = shell.json("import", "skill", bag.save(shell.folder / "drive"), "--hold", "1")
    assert report["left_out"] == {
        "before the robot set off": 15,
        "with no recent /scan": 17,  # after 4.6 s, and until 5.2 s
        "more than 1 s after a command": 75 + (10**8 - 6) * 30,
    }
    assert shell.held()[1]["asked"][:, 0].tolist() == [0.5] * 30 + [0.0] * 19 + [0.25] * 24


def test_missing_beams_and_short_or_denser_scans(shell):
    bag = BagWriter()
    bag.scan(0.0, [0, math.inf, math.nan, 9.0, 0.05, -math.inf, 2.0], beams=BEAMS)
    bag.scan(0.2, 1 + np.arange(2 * BEAMS) / 16)
    bag.command(0.0, 0.5, 0.0)
    bag.command(0.3, 0.5, 0.0)
    shell.json("import", "skill", bag.save(shell.folder / "drive"))
    first, *_, last = shell.held()[2]
    assert np.array_equal(first, np.where(np.arange(BEAMS) == 6, 2.0, np.nan), equal_nan=True)
    assert np.array_equal(last, 1 + np.arange(BEAMS) / 8)


@pytest.mark.parametrize(("upside_down", "beam"), [(False, 9), (True, 27)])
def test_the_lasers_mount_comes_from_the_transforms(shell, upside_down, beam):
    bag = BagWriter()
    bag.transform("mast", "laser", upside_down=upside_down)
    bag.transform("base_link", "mast", x=0.25, yaw=math.pi / 2)
    bag.scan(0.0, 1 + np.arange(BEAMS) / 8)
    bag.command(0.0, 0.5, 0.0)
    bag.command(0.1, 0.5, 0.0)
    task = shell.save(AHEAD, "task.toml")
    shell.json("import", "skill", bag.save(shell.folder / "drive"), "--task", task)
    assert shell.values()[0, 0] == 1 + beam / 8
    assert shell.json("import", "skill", "drive", "--task", task)["samples"] == 3


def test_it_asks_only_when_topics_are_ambiguous(shell):
    bag = drive()
    bag.scan(0.0, [1.0] * BEAMS, topic="/scan_filtered")
    bag.command(0.0, 1.0, 1.0, topic="/measured_twist")
    assert shell.json("import", "a", bag.save(shell.folder / "one"))["acted"] == ["/cmd_vel"]
    bag.messages = [(t, n.replace("/cmd_vel", "/joy_vel"), m) for t, n, m in bag.messages]
    assert "choose with --act" in shell.mistake("import", "b", bag.save(shell.folder / "two"))
    report = shell.json("import", "b", "two", "--act", "joy_vel", "--observe", "/scan_filtered")
    assert (report["acted"], report["unused"]) == (["/joy_vel"], ["/measured_twist", "/scan"])


@pytest.mark.parametrize("form", ["ros1", "sqlite3", "mcap"])
def test_a_damaged_bag_is_refused(shell, form):
    path = drive(form).save(shell.folder / "drive")
    storage = path if path.is_file() else next(path.glob("drive*"))
    storage.write_bytes(storage.read_bytes()[:6000])
    assert "cannot be read as a bag" in shell.mistake("import", "skill", path)
    assert not list(shell.folder.glob("skill*"))


def test_a_bag_with_no_commands_says_what_it_has(shell):
    bag = BagWriter()
    bag.odometry(0.0)
    assert "no Twist" in shell.mistake("import", "skill", bag.save(shell.folder / "drive"))


def test_a_bags_skill_fits_the_live_robot_and_can_be_rederived(shell):
    shell.json("import", "skill", drive().save(shell.folder / "drive"))
    body = laser_body("mine", Laser(-math.pi, math.tau / BEAMS, 8.0, 0.2), BEAMS)
    with SkillFile(shell.folder / "skill") as skill:
        task = make_task(skill.origin, body)
    with open_skill(shell.folder / "skill", task) as skill:
        seen = task.observe(np.array([0, 0, 0, 0, 0, *[3.9] * BEAMS]))
        assert Trainer(skill).model.predict(seen) == pytest.approx([0.5, 0.0], abs=0.1)
        inputs = (replace(task.declaration.inputs[0], count=2),)
        coarse = make_task(replace(stored_task(skill).declaration, inputs=inputs), body)
    with open_skill(shell.folder / "skill", coarse):
        assert shell.values()[0].tolist() == [4.0, 4.0, 0.5, 0.0]


@pytest.mark.parametrize(
    ("name", "seconds"),
    [("test_drive.bag", 10.7), ("person_follower_demo.bag", 42.4), ("bag_list", 19.9)],
)
def test_real_bags(shell, shared_data, name, seconds):
    report = shell.json("import", "skill", shared_data / "logs" / name)
    assert report["samples"] / 30 == pytest.approx(seconds, abs=0.5)
    assert (sorted(report["observed"]), report["acted"]) == (["/odom", "/scan"], ["/cmd_vel"])


def test_a_bags_export_comes_back_but_cannot_be_rederived(shell):
    shell.json("import", "skill", drive().save(shell.folder / "drive"))
    values = shell.values()
    shell.json("export", "skill", "out")
    assert "cannot be rederived" in shell.text("import", "skill", "out/points.csv")
    assert np.array_equal(shell.values(), values)
    with SkillFile(shell.folder / "skill") as skill:
        task = stored_task(skill)
    assert read_task(shell.folder / "out" / "task.toml") == task.declaration
    changed = make_task(replace(task.declaration, name="other"), task.body)
    with pytest.raises(ValueError, match="no raw sensors"):
        open_skill(shell.folder / "skill", changed)
    shell.json("undo", "skill")
    with open_skill(shell.folder / "skill", changed) as skill:
        assert len(Trainer(skill).model) == len(values)
