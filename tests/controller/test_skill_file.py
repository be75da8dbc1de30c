import sqlite3
import threading
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest

from pacenote.controller.advice.operators import Child, Operator
from pacenote.controller.link import messages as m
from pacenote.controller.skill.database import StorageError
from pacenote.controller.skill.file import SkillFile
from pacenote.controller.supervisor import archivist
from support.live_base import eventually
from support.rig import Rig, round_the_ring


def execute(path, statement):
    with closing(sqlite3.connect(path, isolation_level=None)) as database:
        return database.execute(statement).fetchall()


def test_a_reopened_skill_is_whole_and_predicts_as_before(tmp_path):
    gently = Operator("gently", (Child("speed-step", 0, 0.5),), {"on": ("+",)})
    with Rig(tmp_path / "odd ?#% name") as rig:
        rig.demonstrate()
        run = rig.practise()
        rig.desk.answer(m.Define(gently))
        rig.advise(run, 10, 90, "gently", "on")
        rig.desk.answer(m.Define(replace(gently, parameters={"on": ("-",)})))
        rig.desk.answer(m.Undo(rig.advise(run, 0, 50, "speed", "-").id))
        held = rig.skill.runs(), rig.lessons(), list(rig.skill.operators)
        predictions = rig.predictions(run)
    with Rig(tmp_path / "odd ?#% name") as rig:
        assert (rig.skill.runs(), rig.lessons(), list(rig.skill.operators)) == held
        assert np.array_equal(rig.predictions(run), predictions)


@pytest.mark.parametrize(("start", "stop"), [(0, 1), (14, 16), (15, 30), (7, 200), (199, 200)])
def test_any_range_of_ticks_reads_back(taught, start, stop):
    ticks = taught.skill.ticks(taught.skill.runs()[0].id, start, stop)
    assert ticks["t"] * 30 == pytest.approx(np.arange(start, stop))


def test_resent_advice_is_applied_once_even_after_its_undo(taught):
    request = m.Advise("mine", taught.practise(), 30, 90, "speed", "+")
    assert taught.desk.answer(request) == taught.desk.answer(request)
    taught.desk.answer(m.Undo("mine"))
    assert taught.desk.answer(request).undone
    assert len(taught.lessons()) == 2
    with pytest.raises(ValueError, match="already has the id"):
        taught.desk.answer(replace(request, stop=91))


def test_a_demonstration_cut_off_by_a_crash_keeps_all_but_its_last_second(tmp_path):
    with Rig(tmp_path / "s") as rig:
        rig.arm("teacher")
        rig.hold(round_the_ring(1.5), 100)
        assert rig.lessons() == ()
    with Rig(tmp_path / "s") as rig:
        assert [(each.kind, each.stop) for each in rig.lessons()] == [("demonstration", 90)]
        assert rig.skill.runs()[0].outcome == "interrupted"


def test_a_second_writer_is_refused_and_a_reader_is_not(taught):
    with pytest.raises(OSError, match="in use"):
        Rig(taught.skill.path)
    with SkillFile(taught.skill.path) as reader:
        assert reader.lessons() == list(taught.lessons())


def test_a_robot_with_other_units_is_refused(rig):
    task, recipe = rig.skill.task, rig.skill.recipe
    rig.close()
    other = replace(task, actions=(replace(task.actions[0], unit="mph"), task.actions[1]))
    with pytest.raises(ValueError, match=r"0 to 4 m/s.*0 to 4 mph"):
        SkillFile(rig.skill.path, (other, recipe))


@pytest.mark.parametrize(
    ("statement", "cause"),
    [
        ("PRAGMA user_version = 99", "format 99; upgrade"),
        ("PRAGMA application_id = 7", "not a Pacenote skill"),
        ("UPDATE chunks SET ticks = zeroblob(length(ticks)) WHERE start = 30", "damaged: run 1"),
        ("DELETE FROM chunks WHERE start = 30", "damaged: run 1"),
        ("UPDATE lessons SET record = replace(record, '200', '100')", "damaged: in its lessons"),
    ],
)
def test_a_file_that_cannot_be_used_is_named_and_left_alone(taught, statement, cause):
    path = taught.skill.path
    taught.close()
    execute(path, statement)
    before = path.read_bytes()
    with pytest.raises((ValueError, StorageError), match=cause):
        Rig(path)
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    "change",
    [
        "sensors = zeroblob(length(sensors))",
        "sensors = x'00', sensors_crc = 3523407757",
        "sensors = x'', sensors_crc = 0",
        "start = 31",
    ],
)
def test_raw_sensors_that_are_altered_or_of_the_wrong_size_are_named(taught, change):
    execute(taught.skill.path, f"UPDATE chunks SET {change} WHERE start = 30")
    (run,) = taught.skill.runs()
    for read in lambda: taught.skill.sensors(run.id), lambda: list(taught.skill.pages(run)):
        with pytest.raises(StorageError, match="damaged: run 1 does not read back"):
            read()


def test_on_a_full_disk_advice_is_refused_and_nothing_recorded_is_lost(taught):
    run, database = taught.practise(), taught.skill._database
    database.execute("PRAGMA max_page_count = 1")
    second = taught.demonstrate()
    assert "full" in taught.desk.problem
    stored = []
    with pytest.raises(StorageError, match="full"):
        for _ in range(100):
            before = taught.predictions(run)
            stored.append(taught.advise(run, 0, 9, "speed", "+"))
    assert list(taught.lessons()[1:]) == stored
    assert np.array_equal(taught.predictions(run), before)
    database.execute("PRAGMA max_page_count = 100000")
    taught.close()
    with SkillFile(taught.skill.path) as skill:
        assert skill.run(second).ticks == 200


def test_a_stalled_disk_holds_up_no_tick_and_the_loss_is_reported(tmp_path, monkeypatch):
    monkeypatch.setattr(archivist, "BACKLOG", 4)
    monkeypatch.setattr(archivist, "STALL", 0.01)
    disk, append = threading.Event(), SkillFile.append
    monkeypatch.setattr(SkillFile, "append", lambda *args: disk.wait(30) and append(*args))
    with Rig(tmp_path / "s", lockstep=False) as rig:
        rig.arm("teacher")
        rig.hold(round_the_ring(1.5), 30)
        eventually(lambda: rig.desk.problem == archivist.NOT_RESPONDING)
        rig.hold(round_the_ring(1.5), 120)
        assert (rig.authority.driver, rig.desk.problem) == ("teacher", archivist.FELL_BEHIND)
        disk.set()
    with SkillFile(tmp_path / "s") as skill:
        assert [(run.ticks, run.outcome) for run in skill.runs()] == [(60, archivist.FELL_BEHIND)]
        assert skill.lessons()[0].stop == 60


def test_pruning_drops_only_the_oldest_runs_that_no_lesson_uses(taught):
    undone, old, recent, latest = (taught.practise(30) for _ in range(4))
    taught.desk.answer(m.Undo(taught.advise(undone, 0, 9, "speed", "+").id))
    taught.skill.prune(keep_ticks=30)
    assert [run.id for run in taught.skill.runs()[1:]] == [undone, recent, latest]
    assert (old,) not in execute(taught.skill.path, "SELECT run FROM chunks")
