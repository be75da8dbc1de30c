import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pacenote.controller.tasks.lane import LOOKAHEADS, LaneMemory, lane_shape

STATIONS = np.arange(-1.0, 4.0, 0.3)


@given(st.floats(-1, 1), st.floats(-1, 1), st.integers(2, len(STATIONS)))
def test_a_straight_lane_is_exact_however_little_of_it_is_seen(offset, heading, seen):
    middle = (STATIONS[:seen] + 1j * offset) * np.exp(-1j * heading)
    bearings = np.arctan2(offset, LOOKAHEADS) - heading
    assert lane_shape(middle.tolist()) == pytest.approx([offset, *bearings], abs=1e-9)


@pytest.mark.parametrize("radius", [0.9, -0.9, 5.0])
def test_a_hairpin_is_followed_round(radius):
    middle = 1j * radius * (1 - np.exp(1j * STATIONS / radius))
    bearings = np.array(LOOKAHEADS) / radius / 2
    assert lane_shape(middle.tolist()) == pytest.approx([0, *bearings], abs=0.02)


@pytest.mark.parametrize("middle", [[], [1j], [1j, 1j]])
def test_under_two_distinct_points_are_no_lane(middle):
    assert lane_shape(middle) is None


def seen_after(metres, stations):
    return (stations - metres + 0.2j).tolist()


def test_the_lane_beyond_what_is_seen_is_remembered_by_odometry():
    memory = LaneMemory()
    memory.complete(seen_after(0, STATIONS), 0, 0, 0)
    lane = memory.complete(seen_after(0.5, STATIONS[2:5]), 0.5, 0, 0)
    assert lane == pytest.approx(seen_after(0.5, STATIONS[2:]))
    turned = memory.complete([], 0.5, 0, np.pi / 2)
    assert turned == pytest.approx(np.multiply(lane, -1j))


def test_a_remembered_lane_lasts_a_metre_and_never_joins_another():
    memory = LaneMemory()
    memory.complete(seen_after(0, STATIONS), 0, 0, 0)
    assert memory.complete([], 0.9, 0, 0)
    assert not memory.complete([], 1.1, 0, 0)
    memory.complete(seen_after(0, STATIONS), 0, 0, 0)
    assert memory.complete([2j, 0.3 + 2j], 0, 0, 0) == [2j, 0.3 + 2j]
