import numpy as np
import pytest

from pacenote.drivers.sim.circuits import default_track, generate
from pacenote.drivers.sim.track import Track
from support.tracks import circle_points, straight


@pytest.mark.parametrize("count", [40, 81, 5000])
def test_geometry_does_not_depend_on_point_spacing(count):
    track = Track(circle_points(5.0, count))
    assert track.length == pytest.approx(10 * np.pi, rel=1e-4)
    assert track.curvatures == pytest.approx(0.2, rel=0.03)
    assert track.position(1.25 * track.length) == pytest.approx([0, 5], abs=2e-3)
    assert track.heading(0.25 * track.length) == pytest.approx(np.pi, abs=1e-3)


def test_locate_counts_on_through_the_start_line_and_past_an_open_end():
    track = Track(circle_points())
    place = track.locate(4.5 * np.cos(0.1), 4.5 * np.sin(0.1), track.length - 1)
    assert place == pytest.approx((track.length + 0.5, 0.5), abs=1e-3)
    assert straight(10).locate(12, -0.3, 9) == pytest.approx((12, -0.3))
    assert straight(10).locate(-1, 0.3, 2) == pytest.approx((-1, 0.3))


def test_locate_keeps_its_lane_through_a_crossing():
    t = np.linspace(0, 2 * np.pi, 300, endpoint=False)
    track = Track(np.column_stack([20 * np.cos(t), 10 * np.sin(2 * t)]))
    near = 0.0
    for along in np.arange(0, 2 * track.length, 0.13):
        heading = track.heading(along)
        x, y = track.position(along) + 0.9 * np.array([-np.sin(heading), np.cos(heading)])
        near, offset = track.locate(x, y, near)
        assert (near, offset) == pytest.approx((along, 0.9), abs=0.01)


def test_reversing_swaps_bends_and_sides():
    back = Track(circle_points(), left=0.5, right=1.0).reversed()
    assert back.position(0) == pytest.approx([5, 0])
    assert back.curvature(3.0) == pytest.approx(-0.2, rel=0.02)
    assert (back.left[0], back.right[0]) == (1.0, 0.5)


@pytest.mark.parametrize(
    ("points", "message"),
    [
        ([1, 2, 3], "shape"),
        ([[0, 0], [1]], "two numbers"),
        ([[0, 0], [np.nan, 1], [2, 2]], "NaN"),
        ([[0, 0], [5, 0]], "too few"),
        (circle_points(1e9), "m long"),
        (circle_points(0.01), "m long"),
    ],
)
def test_bad_centrelines_are_refused(points, message):
    with pytest.raises(ValueError, match=message):
        Track(points)


@pytest.mark.parametrize("seed", range(6))
def test_generated_circuits_close_and_have_hairpins_both_ways(seed):
    track = generate(seed)
    assert 200 <= track.length <= 350
    assert abs(track.headings[-1] - track.headings[0]) == pytest.approx(2 * np.pi)
    assert np.abs(track.curvatures).max() < 1.2
    turned_in_7_m = np.convolve(track.curvatures * track.spacing, np.ones(70))
    assert min(turned_in_7_m.max(), -turned_in_7_m.min()) > np.radians(135)


def test_the_default_track_never_changes():
    assert default_track().length == pytest.approx(280, abs=0.5)
