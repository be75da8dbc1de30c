import math

import numpy as np
import pytest

from pacenote.controller.tasks.locator import seen_from
from pacenote.controller.tasks.positioning import goal_features
from pacenote.drivers.ground import Pose
from pacenote.drivers.rmp_udp.emulator import RmpUdpEmulator
from pacenote.drivers.sim.plane import Plane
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
            truly_there = abs(miss.position) < 0.2 and abs(miss.heading) < 0.2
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
