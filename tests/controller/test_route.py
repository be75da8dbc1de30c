"""Scripted people on a simulated base whose odometry drifts. Scores use the true pose."""

import numpy as np
import pytest

from pacenote.controller.link import messages as m
from pacenote.controller.skill.runs import Control
from pacenote.controller.tasks.follower import Follower
from pacenote.controller.tasks.locator import seen_from
from pacenote.controller.tasks.survey import survey
from pacenote.controller.tasks.task import Site
from pacenote.drivers.ground import Pose
from pacenote.drivers.sim.plane import Plane
from pacenote.drivers.sim.track import Track
from support.field import DOGLEG, EIGHT, OVAL, OVERLAP, Field, course


@pytest.fixture
def field(tmp_path):
    with Field(tmp_path / "s", Plane(), "route") as field:
        yield field


def poses_along(track, start=0.0, stop=None):
    along = np.linspace(start, track.length if stop is None else stop, 600)
    return np.column_stack([track.position(along), track.heading(along)])


@pytest.mark.parametrize(("track", "outcome"), [(EIGHT, "lap"), (OVERLAP, "arrived")])
def test_it_keeps_to_one_lane_through_crossings_and_overlaps(field, track, outcome):
    taught = field.teach_route(track)
    run = field.follow()
    assert run.outcome == outcome
    assert run.distance == pytest.approx(field.skill.runs()[0].distance, rel=0.05)
    assert field.stray(taught) < 0.5


def test_an_open_route_ends_at_rest_just_short_of_its_end_however_fast_it_was_taught(tmp_path):
    with Field(tmp_path / "s", Plane(), "route", speed_cap=3.0) as field:
        field.teach_route(course(25), speed=3.0)
        run = field.follow()
        end = field.task.scenery({})["route"][-1]
        assert (run.outcome, field.world.speed) == ("arrived", 0)
        assert field.ticks(run.id)["applied"][:, 0].max() > 2.8
        assert 0 <= end[0] - field.task.locator.pose.position.real < 0.06
        with pytest.raises(ValueError, match="arrived already"):
            field.arm("policy")


def test_the_stop_that_ends_a_demonstration_is_not_learned_for_every_straight(field):
    for _ in range(2):
        field.to_the_mark()
        ticks = field.ticks(field.drive(DOGLEG))
        learned = np.isfinite(ticks["observation"][:, 0]) & (ticks["control"] == Control.TEACHING)
        assert ticks["asked"][-1, 0] == 0
        assert ticks["asked"][learned][30:, 0].min() > 0.5


def test_the_route_survives_a_restart_and_the_mark_does_not(tmp_path):
    with Field(tmp_path / "s", Plane(), "route") as field:
        field.arm("teacher")
        field.hold((0.5, 0.7), 60, teach=False)  # odometry no longer starts at the mark
        field.stop()
        taught = field.teach_route(DOGLEG)
    with Field(tmp_path / "s", Plane(), "route") as field:
        with pytest.raises(ValueError, match="no start mark"):
            field.arm("policy")
        assert field.follow().outcome == "arrived"
        assert field.stray(taught) < 0.5


def test_a_power_cut_before_the_survey_loses_no_route(tmp_path):
    with Field(tmp_path / "s", Plane(), "route") as field:
        field.desk._surveyor = None
        field.teach_route(DOGLEG)
        assert not field.skill.routes()
    with Field(tmp_path / "s", Plane(), "route") as field:
        assert field.follow().outcome == "arrived"


def test_undo_forgets_the_route_and_the_next_demonstration_makes_another(field):
    field.teach_route(DOGLEG)
    field.teach_route(DOGLEG, seed=1)
    first, route = field.lessons()[0].id, field.task.scenery({})["route"]
    field.desk.answer(m.Undo(first))
    assert "route" not in field.task.scenery({})
    with pytest.raises(ValueError, match="there is no route"):
        field.follow()
    field.teach_route(OVAL)
    assert field.follow().outcome == "lap"
    field.desk.answer(m.Undo(first, undone=False))
    assert np.array_equal(field.task.scenery({})["route"], route)


def test_with_no_mark_the_teacher_drives_and_teaches_nothing(field):
    field.drive(DOGLEG)
    assert field.world.truth[0] > 5
    assert field.lessons() == ()


def test_it_stops_after_the_set_distance_and_the_teacher_can_drive_it_home(tmp_path):
    with Field(tmp_path / "s", Plane(), "route", Site(max_distance=30)) as field:
        field.teach_route(OVAL)
        run = field.follow(laps=3)
        assert run.outcome == "odometry has drifted for 30 m; it needs a new start mark"
        assert run.distance == pytest.approx(30, abs=0.1)
        assert field.ticks(run.id)["support"][-30:].max() < 3
        with pytest.raises(ValueError, match="drifted"):
            field.arm("policy")
        field.arm("teacher")
        field.hold((-0.5, 0.0), 60)
        assert field.world.speed == -0.5
        field.stop()
        assert len(field.lessons()) == 1


def test_off_the_route_the_policy_stops_and_cannot_resume(tmp_path):
    with Field(tmp_path / "s", Plane(), "route", Site(max_stray=0.5)) as field:
        field.teach_route(OVAL)
        field.to_the_mark()
        field.arm("policy")
        field.hold(None, 30)
        field.world._odometry.position += 0.6j
        field.hold(None, 1)
        assert field.authority.cause == "off the route"
        with pytest.raises(ValueError, match="off the route"):
            field.arm("policy")


def test_a_lane_policy_never_reverses(field):
    field.teach_route(DOGLEG)
    run = field.follow().id
    for _ in range(15):
        field.advise(run, 0, 50, "speed-step", "-")
        run = field.follow(seconds=3).id
    ticks = field.ticks(run)
    assert ticks["asked"][:, 0].min() < 0 <= ticks["applied"][:, 0].min()


def test_marks_are_set_only_at_rest_and_only_those_that_the_task_takes(field):
    with pytest.raises(ValueError, match="route has no goal"):
        field.pilot.mark("goal")
    field.arm("teacher")
    field.hold((1.0, 0.0), 20)
    for _ in range(2):  # armed, and then still braking
        with pytest.raises(ValueError, match="stop the robot"):
            field.pilot.mark("start")
        field.pilot.stop("stopped")


def test_a_run_keeps_the_raw_sensors_and_the_mark_that_give_its_poses(field):
    field.arm("teacher")
    field.hold((0.5, 0.7), 60)
    field.stop()
    field.pilot.mark("start")
    run = field.arm("teacher")
    field.hold((0.5, 0.2), 50)
    field.stop()
    rows = field.skill.sensors(run).tolist()
    poses = [seen_from(Pose(*row[5:8]), Pose(*row[2:5])).values for row in rows]
    assert poses == pytest.approx(field.ticks(run)["pose"], abs=1e-5)


@pytest.mark.parametrize("beyond", [-0.7, 0.0, 2.0])
def test_a_loop_closes_whether_the_teacher_stops_short_or_runs_on(beyond):
    poses = poses_along(OVAL, stop=OVAL.length + beyond)
    poses[:, 1] += np.linspace(0, 0.6, len(poses))  # drift
    found = survey(poses)
    track = Track(found.points, found.closed)
    assert found.closed and track.length == pytest.approx(OVAL.length, abs=0.7)
    assert np.abs(track.curvatures).max() < 0.9


def test_backing_up_rubs_out_and_a_drive_off_the_mark_or_on_the_spot_is_no_route():
    line = course(10)
    there, back = poses_along(line, 0, 8), poses_along(line, 8, 5)
    assert survey(np.concatenate([there, back])).points[:, 0].max() == pytest.approx(5)
    assert survey(poses_along(line, 1, 8)) is None
    assert survey(poses_along(line, 0, 0)) is None


def test_a_lost_follower_takes_the_lane_that_runs_its_way():
    for heading, along in (0.0, 0.0), (-np.pi / 2, EIGHT.length / 2):
        follower = Follower(EIGHT)
        assert follower.middle(Pose(0, 0, heading))
        assert abs(follower.along) == pytest.approx(along, abs=0.1)
