import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pacenote.controller.tasks.lane import LOOKAHEADS, lane_shape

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
