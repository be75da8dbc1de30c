"""One skill into another: primitives, and copies that were changed apart."""

import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pacenote.controller.advice.operators import Child, Operator
from pacenote.controller.link import messages as m
from pacenote.controller.skill import file
from pacenote.controller.skill.contents import Page, conflicts
from pacenote.controller.skill.copies import open_like
from pacenote.controller.skill.file import SkillFile
from pacenote.drivers.sim.plane import Plane
from pacenote.drivers.sim.track import Track
from pacenote.tools.cli import main
from support.field import OVAL, Field
from support.rig import RADIUS, Rig, ring


@pytest.fixture(scope="module")
def taught(tmp_path_factory):
    folder = tmp_path_factory.mktemp("primitives")
    for name, show in ("left", Rig.demonstrate), ("right", _turn_right):
        with Rig(folder / f"{name}.skill") as rig:
            run = show(rig)
            rig.advise(run, 50, 90, "speed", "+")
            rig.desk.answer(m.Rate(rig.practise(20), 1.0))
    return folder


def _turn_right(rig):
    rig.place(_right_ring())
    run = rig.arm("teacher")
    for _ in range(200):
        rig.hold((1.5, -min(rig.pilot.limiter.applied[0] + 0.1, 1.5) / RADIUS), 1)
    rig.stop()
    return run


def _right_ring():
    return Track(ring().centreline[:-1] * [1, -1])


@pytest.fixture
def folder(taught, tmp_path, monkeypatch):
    shutil.copytree(taught, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def merge(into, source):
    return into.merge(source.contents(), source.pages)


def test_a_composed_skill_selects_the_primitive_that_knows_the_bend(folder):
    main(["compose", "new.skill", "left.skill", "right.skill"])
    assert not list(folder.glob("*draft*"))
    with Rig(folder / "new.skill") as rig, SkillFile(folder / "right.skill") as right:
        kinds = [(each.primitive, each.kind) for each in rig.lessons()]
        assert kinds == [(x, y) for x in ("left", "right") for y in ("demonstration", "advice")]
        assert [run.number for run in rig.skill.runs()] == [1, 2]
        shown = right.runs()[0].id
        np.testing.assert_array_equal(rig.skill.sensors(shown), right.sensors(shown))
        left_run = rig.practise()
        rig.place(_right_ring())
        right_run = rig.arm("policy")
        rig.hold(None, 150)
        rig.stop()
        for number, run in enumerate((left_run, right_run), 1):
            assert np.mean(rig.ticks(run)["primitive"] == number) > 0.9


def test_compose_refuses_what_does_not_fit_and_leaves_nothing(folder, capsys):
    with Field(folder / "goal.skill", Plane(), "positioning"), Rig(folder / "empty.skill"):
        main(["compose", "both.skill", "left.skill", "right.skill"])
    for arguments, cause in [
        ("new.skill left.skill goal.skill", "goal.skill: the skills do not fit"),
        ("new.skill left.skill empty.skill", "empty.skill: it has no lessons"),
        ("new.skill left.skill left.skill", "two primitives would be named left"),
        ("new.skill both.skill", "add its parts instead: left, right"),
        ("new.skill nope.skill", "no skill file"),
        ("left.skill right.skill", "exists already"),
    ]:
        with pytest.raises(SystemExit):
            main(["compose", *arguments.split()])
        assert cause in capsys.readouterr().err
        assert not list(folder.glob("new*"))


def test_a_primitive_is_added_by_name_refreshed_and_undone_as_a_whole(folder):
    (folder / "notes.skill").write_text("not a skill")
    with Rig(folder / "new.skill") as rig:
        answer = rig.desk.answer
        assert answer(m.ListPrimitives()) == m.Primitives((), ("left", "right"))
        for name in "new", "./left", f"../{folder.name}/left", str(folder / "left"), "left.skill":
            with pytest.raises(ValueError, match="no skill named"):
                answer(m.AddPrimitive(name))
        for name in "left", "right", "left":
            answer(m.AddPrimitive(name))
        answer(m.Undo(rig.lessons()[1].id))
        before, points = rig.lessons(), len(rig.desk.model())
        for undone, left in (True, 0), (True, 0), (False, 1), (False, 1):
            answer(m.UndoPrimitive("left", undone))
            assert [x.lessons for x in answer(m.ListPrimitives()).primitives] == [left, 2]
            assert (len(rig.desk.model()) < points) == undone
        assert rig.lessons() == before
        with Rig(folder / "right.skill") as right:
            right.desk.answer(m.Undo(right.lessons()[1].id))
            right.advise(right.lessons()[0].run, 0, 40, "turn", "+")
        answer(m.AddPrimitive("right"))
        standing = [x.operator for x in rig.lessons() if x.primitive == "right" and not x.undone]
        assert (standing, rig.pilot.policy.newest().relearning) == (["", "turn"], None)


def test_a_merge_that_fails_half_way_changes_nothing(folder):
    with SkillFile(folder / "right.skill") as right, Rig(folder / "left.skill") as rig:
        skill, theirs = rig.skill, right.contents()
        before, (first, advice, _) = skill.contents(), theirs.lessons
        cycle = Operator("a", (Child("a"),), {"+": ("+",)})
        for contents, pages, cause in [
            (theirs, lambda run: list(right.pages(run))[:-1], "run 1 is damaged"),
            (theirs, lambda run: [Page(b"x", b"")], "run 1 is damaged"),
            (replace(theirs, lessons=(replace(first, stop=999),)), right.pages, "are missing"),
            (replace(theirs, runs=()), right.pages, "are missing"),
            (replace(theirs, operators=(cycle,)), right.pages, "cycle"),
            (
                replace(theirs, lessons=(replace(advice, id=before.lessons[1].id),)),
                right.pages,
                "two different lessons",
            ),
        ]:
            with pytest.raises(ValueError, match=cause):
                skill.merge(contents, pages)
        with closing(sqlite3.connect(right.path)) as database, database:
            database.execute("UPDATE chunks SET ticks_crc = ticks_crc + 1 WHERE start = 150")
        with pytest.raises(OSError, match=r"right\.skill is damaged"):
            merge(skill, right)
        with SkillFile(skill.path) as reread:
            assert skill.contents() == reread.contents() == before


@pytest.mark.parametrize("size", [1, 1000, 5000])
def test_pages_of_any_size_make_up_the_run(folder, monkeypatch, size):
    monkeypatch.setattr(file, "PAGE_BYTES", size)
    with SkillFile(folder / "left.skill") as skill:
        run = skill.runs()[0]
        pages = list(skill.pages(run))
        assert b"".join(x.sensors for x in pages) == skill.sensors(run.id).tobytes()
        assert b"".join(x.ticks for x in pages) == skill.ticks(run.id, 0, run.ticks).tobytes()
        assert len(pages) > 2


@settings(max_examples=8)
@given(st.lists(st.tuples(st.integers(0, 1), st.sampled_from(["flip", "add", "take"])), max_size=9))
def test_copies_agree_after_an_exchange_and_no_lone_undo_is_lost(taught, tmp_path_factory, steps):
    folder = tmp_path_factory.mktemp("copies")
    with SkillFile(taught / "left.skill") as source:
        contents, advice = source.contents(), source.lessons()[1]
        with open_like(folder / "a", contents) as a, open_like(folder / "b", contents) as b:
            merge(a, source), merge(b, source)
            flips = [0, 0]  # that each copy knows of
            for number, (side, step) in enumerate(steps):
                skill, other = (a, b) if side else (b, a)
                if step == "flip":
                    skill.put_lesson(replace(advice, undone=not skill.lesson(advice.id).undone))
                    flips[side] += 1
                elif step == "add":
                    skill.put_lesson(replace(advice, id=str(number)))
                else:
                    merge(skill, other)
                    flips[side] = max(flips)
            merge(a, b), merge(b, a), b.line_up_with(a.contents())
            assert a.contents() == b.contents()
            assert a.lesson(advice.id).undone == max(flips) % 2
            assert len(a.lessons()) == 3 + sum(step == "add" for _, step in steps)


def test_what_both_sides_changed_is_reported_and_kept_until_one_decides(folder):
    shutil.copy("left.skill", "copy.skill")
    with Rig(folder / "left.skill") as one, Rig(folder / "copy.skill") as other:
        run = one.lessons()[-1].run
        for rig, reward, child in (one, 0.2, "speed"), (other, 0.7, "turn"):
            rig.desk.answer(m.Rate(run, reward))
            rig.desk.answer(m.Define(Operator("mine", (Child(child),), {"+": ("+",)})))
        assert not merge(one.skill, other.skill).lessons
        found = conflicts(one.skill.contents(), other.skill.contents())
        assert found == [f"lesson rating of {run}", "operator mine"]
        other.desk.answer(m.Rate(run, 0.6))
        merge(one.skill, other.skill)
        assert one.lessons()[-1].reward == 0.6


def test_a_copy_taken_while_a_route_is_shown_gets_the_route_and_its_observations(tmp_path):
    with (
        Field(tmp_path / "a.skill", Plane(), "route") as field,
        open_like(tmp_path / "copy", field.skill.contents()) as copy,
    ):
        stop = field.stop
        field.stop = lambda: (field.lessons(), merge(copy, field.skill), stop())
        field.teach_route(OVAL)
        assert (copy.lessons(), copy.runs()[0].outcome) == ([], "interrupted")
        merge(copy, field.skill)
        assert copy.contents() == field.skill.contents()
        run = copy.runs()[0]
        assert copy.ticks(run.id, 0, run.ticks).tobytes() == field.ticks(run.id).tobytes()
    with Field(tmp_path / "b.skill", Plane(), "route") as field:
        field.desk.answer(m.AddPrimitive("a"))
        assert field.follow(laps=0.3).outcome == "lap"
