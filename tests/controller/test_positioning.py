import math

import numpy as np
import pytest

from pacenote.controller.advice.editing import advised_actions, advised_observations
from pacenote.controller.advice.operators import Child, Operator
from pacenote.controller.tasks.locator import seen_from
from pacenote.controller.tasks.positioning import TOLERANCE, goal_features
from pacenote.drivers.ground import Pose
from pacenote.drivers.rmp_udp.emulator import RmpUdpEmulator
from pacenote.drivers.sim.plane import Plane
from pacenote.tools.experiments import positioning_trials as trials
from support.field import Field


@pytest.fixture
def field(tmp_path):
    with Field(tmp_path / "s", Plane(), "positioning") as field:
        yield field


def test_scripted_demonstrations_over_the_wire_teach_it_to_reach_new_goals(tmp_path):
    rng, reached = np.random.default_rng(0), 0
    with RmpUdpEmulator() as base, Field(tmp_path / "s", base, "positioning") as field:
        assert {field.park(field.set_goal(rng), rng).outcome for _ in range(12)} == {"arrived"}
        for _ in range(10):
            goal = field.set_goal(rng)
            run, miss = field.finish(field.arm("policy", seconds=30)), field.miss(goal)
            truly_there = max(abs(miss.position), abs(miss.heading)) <= TOLERANCE
            reached += run.outcome == "arrived" and truly_there
    assert reached >= 8


def test_it_needs_a_goal_and_the_teacher_may_drive_away_from_one(field):
    with pytest.raises(ValueError, match="there is no goal"):
        field.arm("policy")
    field.pilot.mark("goal")
    field.arm("teacher")
    field.hold((0.5, 0.0), 60)
    assert field.authority.driver == "teacher"


@pytest.mark.parametrize("where", [(1, 2), (1e300, 0, 0), (2000, 0, 0)])
def test_a_goal_that_cannot_be_meant_is_refused(field, where):
    with pytest.raises(ValueError, match="the goal"):
        field.pilot.mark("goal", where)
    assert field.task.locator.lacks == ("goal",)


def test_a_goal_on_the_map_is_drawn_there_and_a_run_keeps_what_gives_its_observations(field):
    field.arm("teacher")
    field.hold((0.5, 0.7), 60)
    field.stop()
    field.pilot.mark("goal", (3, -2, math.pi / 2), relative=False)
    assert field.task.scenery({})["goal"] == pytest.approx(np.array([[3, -2], [3, -1.5]]))
    run = field.arm("teacher")
    field.hold((0.5, 0.2), 50)
    field.stop()
    again = [
        [*row[:2], *goal_features(seen_from(Pose(*row[2:5]), Pose(*row[5:8])))]
        for row in field.skill.sensors(run).tolist()
    ]
    assert again == pytest.approx(field.ticks(run)["observation"], abs=1e-5)


def stray_run(field):
    """A bend to the left that is no demonstration, with the goal far off to the right."""
    field.pilot.mark("goal", (4, -3, 0))
    run = field.arm("teacher")
    field.hold((0.6, 0.4), 120, teach=False)
    field.stop()
    return run


def test_this_was_the_goal_alone_teaches_the_way_to_where_a_segment_ended(field):
    run = stray_run(field)
    goal = Pose(*field.ticks(run)["pose"][99].tolist())
    field.advise(run, 0, 100, "goal", "here")
    field.carry_home()
    field.pilot.mark("goal", goal.values)
    field.finish(field.arm("policy", seconds=10))
    assert abs(field.miss(goal).position) < TOLERANCE


def test_it_recomputes_only_the_goal_features_of_its_range_and_brakes_along_the_path(field):
    run, spec = stray_run(field), field.task.spec
    ticks = field.ticks(run)
    halfway = Operator("halfway", (Child("goal", 0.0, 0.5),), {"so": ("here",)})
    edits = field.skill.operators.including(halfway).edits("halfway", "so")
    seen = advised_observations(spec, ticks, edits)
    assert (seen[60:] == ticks["observation"][60:]).all()
    assert (seen[:, :2] == ticks["observation"][:, :2]).all()
    field.carry_home()
    field.pilot.mark("goal", ticks["pose"][59].tolist())
    assert seen[0, 2:] == pytest.approx(
        field.task.observe(field.pilot.reading.values)[2:], abs=0.01
    )
    assert seen[59, 2:].tolist() == [0, 0, 0, 1]

    speed, turn = advised_actions(spec, field.skill.run(run), ticks, edits).T
    assert speed[[0, 59, 60]] == pytest.approx([0.6, 0, 0.6])
    assert turn == pytest.approx(speed * 0.4 / 0.6)


def test_only_a_task_with_a_goal_has_the_operator(tmp_path):
    with Field(tmp_path / "s", Plane(), "route") as field:
        with pytest.raises(ValueError, match="unknown operator 'goal'"):
            field.skill.operators.edits("goal", "here")
        with pytest.raises(ValueError, match="built in"):
            field.skill.operators.including(Operator("goal", (Child("turn"),), {"+": ("+",)}))


@pytest.mark.parametrize(
    ("goal", "asked", "permitted"),
    [
        ((0.04, 0, 1), 0.3, 0.0),
        ((0.2, 0.1, 0), 0.3, 0.3),
        ((0.05, 0.2, 0), 0.3, 0.0),
        ((-0.2, 0, 0), 0.3, 0.0),
        ((-0.2, 0, 0), -0.3, -0.3),
        ((-2, 0, 0), 0.3, 0.3),
    ],
)
def test_close_to_the_goal_it_rolls_only_toward_it(field, goal, asked, permitted):
    field.pilot.mark("goal", goal)
    assert field.task.permitted([asked, 0.7]) == [permitted, 0.7]


def test_advice_parks_sooner_than_the_demonstrator(monkeypatch):
    monkeypatch.setattr(trials, "MORE_GOALS", 10)
    monkeypatch.setattr(trials, "TEST_GOALS", 10)
    (person,), (robot,) = (trials.parking(0, each) for each in (trials.DEMONSTRATOR, trials.ADVICE))
    assert min(person["done"], robot["done"]) >= 0.9
    assert robot["seconds"] < 0.9 * person["seconds"]


def test_advice_follows_the_sinusoid_sooner_than_the_demonstrator(monkeypatch):
    monkeypatch.setattr(trials, "MORE_PASSES", 4)
    monkeypatch.setattr(trials, "TEST_PASSES", 2)
    (person,), (robot,) = (trials.following(0, m) for m in (trials.DEMONSTRATOR, trials.ADVICE))
    assert robot["done"] == 1 and robot["metres"] < 0.3
    assert robot["seconds"] < 0.8 * person["seconds"]
