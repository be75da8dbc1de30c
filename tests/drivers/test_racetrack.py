import numpy as np
import pytest

from pacenote.drivers.interface import Placement
from pacenote.drivers.sim.racetrack import HARD, STANDARD, TICK, Racetrack, fastest_speed
from pacenote.drivers.sim.track import Track
from pacenote.drivers.sim.track_file import read_track
from support.tracks import circle_points, straight

SLOTS = Racetrack.body.slots


def hold(world, speed, turn, ticks):
    """The true state after each tick of one command."""
    states = []
    for _ in range(ticks):
        world.sense(0.0)
        world.command(np.array([speed, turn]), 0.0)
        states.append(world.truth)
    return np.array(states)


def borders(world):
    rows = world.sense(0.0).values[SLOTS["borders"]].reshape(24, 4)
    count = np.isfinite(rows).all(axis=1).sum()
    assert np.isnan(rows[count:]).all()
    return rows[:count].copy()


def progress(world):
    return world.sense(0.0).values[SLOTS["progress"]].item()


@pytest.mark.parametrize(("variant", "grip", "delay"), [(STANDARD, 4.0, 0), (HARD, 2.5, 3)])
def test_the_world_enforces_its_limits(variant, grip, delay):
    world = Racetrack(Track([[0, 0], [99, 0]], False, left=50, right=50), variant)
    *_, speed, turn = hold(world, 99, 99, 60).T
    assert not speed[:delay].any()
    assert speed[delay:] == pytest.approx(np.minimum(0.1 * np.arange(1, 61 - delay), 4))
    assert np.diff(turn).max() == pytest.approx(6 * TICK)
    assert (speed * turn).max() == pytest.approx(grip)
    assert hold(world, -9, -99, 90)[-1, 3:] == pytest.approx([0, -3])


@pytest.mark.parametrize(("variant", "room"), [(STANDARD, 0.95), (HARD, 0.55)])
def test_leaving_the_track_is_reported_once_then_the_robot_is_put_back(variant, room):
    world = Racetrack(straight(), variant)
    while world.sense(0.0).fault is None:
        world.command(np.array([1.0, -0.3]), 0.0)
    x, y, *_ = world.truth
    assert room < -y < room + TICK
    assert world.sense(0.0).fault == "left the track"
    world.command(np.array([1.0, 0.0]), 0.0)
    assert world.sense(0.0).fault is None
    assert world.truth == pytest.approx((x, 0, 0, 0, 0))
    assert progress(world) == pytest.approx(x / 200)


def test_borders_are_seen_ahead_remembered_behind_and_forgotten():
    world = Racetrack(straight(60))
    ahead = 0.3 * np.arange(1, 13)
    expected = np.column_stack([ahead, np.full(12, 1.1), ahead, np.full(12, -1.1)])
    assert borders(world) == pytest.approx(expected, abs=0.15)
    hold(world, 4, 0, 90)
    rows = borders(world)
    assert len(rows) == 24
    assert rows[0, 0] < -2.8 and rows[-1, 0] > 3.4
    assert np.diff(rows[:, 0]) == pytest.approx(0.3, abs=0.2)
    hold(world, 0, 0, 40)
    assert borders(world)[0, 0] < 0
    hold(world, 0, 0, 61)
    assert borders(world)[0, 0] > 0


def test_noise_is_one_percent_and_follows_the_seed():
    world = Racetrack(straight(60))
    errors = np.std([borders(world)[:, 1] for _ in range(500)], axis=0)
    assert errors == pytest.approx(0.01 * np.hypot(0.3 * np.arange(1, 13), 1.1), rel=0.15)
    hold(world, 2, 0, 30)
    assert np.std([world.sense(0.0).values[0] for _ in range(500)]) == pytest.approx(0.02, rel=0.15)
    first, again, other = (borders(Racetrack(straight(), seed=seed)) for seed in (1, 1, 2))
    assert np.array_equal(first, again) and not np.array_equal(first, other)


def test_progress_and_borders_carry_on_over_the_start_line():
    world = Racetrack(Track(circle_points()))
    world.place(Placement(0.7))
    assert progress(world) == 0
    for _ in range(30):
        hold(world, 1.0, 0.2, 32)
        rows = borders(world)
        middle = (rows[:, :2] + rows[:, 2:]) / 2
        assert np.hypot(*(middle - [0, 5]).T) == pytest.approx(5, abs=0.3)
    assert progress(world) == pytest.approx(31.85 / (10 * np.pi), abs=0.01)


def test_a_given_centreline_lasts_until_the_next_placement():
    world = Racetrack(Track(circle_points()), HARD)
    hold(world, 4, 0, 2)
    world.place(Placement(0.5, np.array([[0.0, 0], [10, 0]]), closed=False))
    assert world.scenery()["left"][:, 1] == pytest.approx(0.7)
    assert not hold(world, 0, 0, 5)[:, 3].any()
    x = hold(world, 2, 0, 60)[-1, 0]
    assert progress(world) == pytest.approx((x - 5) / 5)
    world.place(Placement())
    assert world.truth[:2] == pytest.approx((5, 0))


@pytest.mark.parametrize(
    "placement", [Placement(np.nan), Placement(-0.1), Placement(1.0), Placement(0, np.ones((9, 3)))]
)
def test_a_bad_placement_changes_nothing(placement):
    world = Racetrack(straight())
    before = tuple(hold(world, 1, 0, 9)[-1])
    with pytest.raises(ValueError, match="must be"):
        world.place(placement)
    assert world.truth == before


def test_fastest_speed_matches_closed_forms():
    assert fastest_speed(straight(100), STANDARD) == pytest.approx(100 / (25 + 2 / 3), rel=1e-3)
    top, length = np.sqrt(2.5 * 5), 10 * np.pi
    expected = length / (length / top + top / 6)
    assert fastest_speed(Track(circle_points()), HARD) == pytest.approx(expected, rel=2e-3)


def test_fastest_speed_on_montreal(shared_data):
    track = read_track(shared_data / "tracks" / "Montreal_centerline.csv")
    speeds = [fastest_speed(track, variant) for variant in (STANDARD, HARD)]
    assert speeds == pytest.approx([3.79, 3.62], abs=0.005)
