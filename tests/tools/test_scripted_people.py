import numpy as np
import pytest

from pacenote.drivers.sim.circuits import default_track
from pacenote.drivers.sim.racetrack import STANDARD, TICK, Racetrack
from pacenote.drivers.sim.track import Track
from pacenote.tools.scripted.critic import Critic, Seen
from pacenote.tools.scripted.demonstrator import Demonstrator, primitives
from support.tracks import circle_points, straight


def demonstrate(track):
    world, person = Racetrack(track), Demonstrator(track, np.random.default_rng(0))
    keys = []
    while not person.finished:
        reading = world.sense(0.0)
        assert reading.fault is None
        keys.append(person.keys(reading.values[2:5], reading.values[0]))
        world.command(np.array(keys[-1]), 0.0)
    return np.array(keys), world


def test_the_primitives_are_driven_in_key_steps_and_end_out_of_sight():
    frames = 0
    for track in primitives():
        keys, world = demonstrate(track)
        frames += len(keys)
        presses = np.abs(np.diff(keys, axis=0))
        assert set(presses.round(9).flat) == {0, 0.2}
        assert np.diff(np.flatnonzero(presses.any(axis=1))).min() >= 3
        assert keys[:, 0].max() == pytest.approx(1.4)
        assert np.hypot(*(track.position(track.length) - world.truth[:2])) > 4
    assert frames == pytest.approx(1700, rel=0.06)


def test_the_demonstrator_laps_a_circuit():
    keys, _ = demonstrate(default_track())
    assert 1.25 < default_track().length / (len(keys) * TICK) < 1.5


def test_the_demonstrator_reacts_a_quarter_of_a_second_late():
    calm, jolted = (Demonstrator(straight(), np.random.default_rng(0)) for _ in range(2))
    same = [
        calm.keys((0, 0, 0), 1.4) == jolted.keys((0, 0, 1.0 * (tick >= 10)), 1.4)
        for tick in range(30)
    ]
    assert same.index(False) == 18


def run_on(track, speed=1.5, offset=0.0, turn=None, ticks=600, outcome="lap", kappa=0.5):
    along = speed * TICK * np.arange(ticks)
    heading = track.heading(along)
    place = track.position(along) + (offset * np.array([-np.sin(heading), np.cos(heading)])).T
    turns = speed * track.curvature(along) if turn is None else np.full(ticks, turn)
    steady = np.ones(ticks)
    pose = np.column_stack([place, heading])
    return Seen(pose, speed * steady, turns, kappa * steady, 0.0, outcome)


def advice_on(track, **run):
    critic = Critic(track, STANDARD, np.random.default_rng(0), wrong_signs=0)
    return [f"{each.operator} {each.parameter}" for each in critic.review(run_on(track, **run))]


LEFT_BEND = Track(circle_points(4.0))


@pytest.mark.parametrize(("track", "side"), [(LEFT_BEND, 1), (LEFT_BEND.reversed(), -1)])
@pytest.mark.parametrize(
    ("speed", "inward", "expected"),
    [
        (1.5, 0.0, "both +"),
        (1.5, -0.4, "turn +"),
        (1.5, 0.4, "turn -"),
        (1.3, -0.6, "curve tighten"),
        (1.5, 0.7, "curve loosen"),
    ],
)
def test_advice_means_the_same_in_either_bend(track, side, speed, inward, expected):
    assert advice_on(track, speed=speed, offset=side * inward)[0] == expected


def test_a_robot_beside_the_middle_of_a_straight_is_nudged_back():
    assert advice_on(straight(), offset=0.5) == ["turn-step -"]
    assert advice_on(straight(), offset=-0.5) == ["turn-step +"]


def test_a_bend_taken_too_fast_is_slowed_on_the_approach():
    wide = np.where(np.arange(150) > 120, -0.5, 0.0)
    advice = advice_on(LEFT_BEND, speed=3.6, offset=wide, ticks=150, outcome="left the track")
    assert advice[:2] == ["speed -", "curve tighten"]


@pytest.mark.parametrize(
    ("outcome", "length", "faster"),
    [("lap", 100, 2), ("left the track", 100, 1), ("left the track", 900, 0)],
)
def test_slots_kept_for_going_faster(outcome, length, faster):
    weaving = 0.5 * (np.arange(1800) % 150 > 120)
    advice = advice_on(straight(length), offset=weaving, ticks=1800, outcome=outcome)
    assert advice == ["turn-step -"] * (5 - faster) + ["speed +"] * faster


def test_stalls_credit_and_nothing_to_say():
    assert advice_on(straight(), speed=0.0, outcome="stood still") == ["speed-step +"]
    assert advice_on(straight(), speed=4.0, kappa=6.0) == ["credit +"]
    assert advice_on(straight(), speed=4.0) == []
    assert advice_on(straight(), ticks=0) == []


def test_the_critic_has_a_persons_limits():
    track = straight()
    critic, run = Critic(track, STANDARD, np.random.default_rng(0)), run_on(track, ticks=540)
    reviews = [critic.review(run) for _ in range(200)]
    assert {len(review) for review in reviews} == {5}
    advice = [each for review in reviews for each in review]
    assert all(0 <= each.start < each.stop <= 540 for each in advice)
    assert {each.stop - each.start for each in advice} == set(range(84, 97))
    assert np.mean([each.parameter == "-" for each in advice]) == pytest.approx(0.05, abs=0.02)
