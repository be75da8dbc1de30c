from math import radians

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pacenote.drivers.aibo import codec
from pacenote.drivers.aibo.body import blob
from support.rigs import rig_for
from support.vectors import vectors

VECTORS = {
    name: vector
    for group in ("walk", "head", "estop", "menu", "udp")
    for name, vector in vectors("aibo", group).items()
}
BYTES = {name: vector["bytes"] for name, vector in VECTORS.items()}


@pytest.fixture(params=["sim:aibo", "aibo"])
def rig(request):
    with rig_for(request.param) as rig:
        yield rig


def test_commands_match_the_vectors():
    ours = {
        "walk_stop": codec.encode_walk((0, 0, 0)),
        "walk_forward": codec.encode_walk((9, 0, 0))[:5],
        "walk_back": codec.encode_walk((-0.078, 0, 0))[:5],
        "walk_left": codec.encode_walk((0, 0.103 / 4, 0))[5:10],
        "walk_turn_right": codec.encode_walk((0, 0, -2.03))[10:],
        "head_tilt": codec.encode_head((radians(-37.5), 0, 0))[:5],
        "head_pan_left": codec.encode_head((0, radians(44), 0))[5:10],
        "head_pan_right": codec.encode_head((0, radians(-88), 0))[5:10],
        "head_nod": codec.encode_head((0, 0, radians(45)))[10:],
        "estop_release": codec.RELEASE,
        "estop_engage": codec.FREEZE,
        "estop_query": codec.QUERY,
        "posture_tail_mouth": codec.encode_posture({"TAIL:pan": -0.5, "MOUTH": -0.5}),
        "udp_hello": codec.SUBSCRIBE,
        "udp_start_sensors": codec.START_SENSORS,
    }
    assert ours == {name: BYTES[name] for name in ours}
    setup = "menu_hello", "menu_start_walk", "menu_stop_seg", "menu_region_udp", "posture_weight"
    assert all(BYTES[name] in codec.encode_setup() for name in setup)


@pytest.mark.parametrize("before", [b"", BYTES["seg_full"], BYTES["seg_half"]], ids=len)
def test_state_matches_the_vector_even_behind_a_picture(before):
    joints = VECTORS["udp_sensors"]["decoded"]["outputs"][12:18]
    assert codec.decode_states(before + BYTES["udp_sensors"]) == [
        (55.171, joints, 0.12, 0.75, False)
    ]
    assert codec.decode_states(before + BYTES["udp_close"]) == []


def test_regions_match_the_vector():
    expected = VECTORS["regions"]["decoded"]["regions"]
    largest = {each["colour"]: (*each["centroid"], each["area"]) for each in expected}
    assert codec.decode_regions(BYTES["regions"]) == (59.334, 208, 160, largest)
    assert codec.decode_regions(BYTES["seg_full"]) is None
    assert blob(*largest[3]) == pytest.approx((0.519, 0.5, 0.19), abs=1e-3)


@given(st.integers(0, 335), st.binary(max_size=8), st.integers(0, 410))
def test_damaged_datagrams_give_possible_values_or_nothing(at, junk, length):
    def damaged(data):
        return (data[:at] + junk + data[at + len(junk) :])[: length or None]

    for state in codec.decode_states(damaged(BYTES["udp_sensors"])):
        assert len(state.joints) == 6 and np.isfinite(state.joints).all()
    if frame := codec.decode_regions(damaged(BYTES["regions"])):
        for region in frame.largest.values():
            assert np.abs(blob(*region, frame.width, frame.height)).max() <= 1


def test_joints_go_where_they_are_told(rig):
    pose = {"head_tilt": -0.6, "head_pan": 1.0, "head_nod": -0.2}
    pose |= {"tail_tilt": 0.7, "tail_pan": -0.5, "mouth": -0.8}
    rig.run(1.5, **pose)
    assert {name: rig[name] for name in pose} == pytest.approx(pose, abs=0.02)


def test_turning_the_head_towards_the_blob_centres_the_ball(rig):
    rig.world.ball = 0.9 + 0.25j
    rig.run(0.3)
    assert rig["ball"][0] > 0.3 and rig["ball"][1] < -0.3
    assert rig["goal"][0] == pytest.approx(0, abs=0.03)
    for _ in range(60):
        x, y, _ = rig["ball"]
        rig.tick(head_pan=rig["head_pan"] + 0.2 * x, head_nod=rig["head_nod"] + 0.2 * y)
    assert rig["ball"][:2] == pytest.approx((0, 0), abs=0.05)
    assert rig["head_pan"] == pytest.approx(np.arctan2(0.25, 0.9 - 0.0675), abs=0.03)
    rig.run(1, head_pan=-1.5)
    assert np.isnan(rig["ball"]).all() and np.isnan(rig["goal"]).all()


def test_the_chest_finds_a_near_ball_and_walking_pushes_it(rig):
    assert rig["chest"] == pytest.approx(0.2, abs=0.015)
    rig.world.ball = 0.22 + 0j
    rig.run(0.2)
    assert rig["chest"] < 0.12
    rig.run(1, speed=0.16)
    rig.run(0.3)
    assert rig.world.ball_velocity.real > 0
    rig.run(3)
    assert rig.world.ball_velocity == 0 and rig.world.ball.real > 0.35


def test_a_persons_emergency_stop_outlasts_a_reconnection_and_its_release_moves_nothing():
    with rig_for("aibo") as rig:
        rig.run(1, speed=0.1)
        rig.emulator.double_tap()
        assert "emergency stop" in rig.run(0.5, speed=0.1).pop()
        rig.emulator.inject("unplugged")
        rig.run(1)
        rig.emulator.inject(None)
        rig.run(3)
        assert rig.emulator.frozen and "emergency stop" in rig.reading.fault
        rig.emulator.double_tap()
        rig.emulator.button = True
        rig.run(1, speed=0.1)
        assert rig.reading.fault is None and rig.reading.button and not any(rig.world.walk)


@pytest.mark.parametrize("taps", [0, 1, 2])
def test_a_double_tap_during_a_loss_of_wifi_is_respected(taps):
    with rig_for("aibo") as rig:
        rig.run(1, speed=0.1)
        rig.emulator.inject("unplugged")
        rig.run(1)
        for _ in range(taps):
            rig.emulator.double_tap()
        rig.emulator.inject(None)
        rig.run(4)
        assert rig.emulator.frozen == (taps == 1)
        assert ("emergency stop" in (rig.reading.fault or "")) == (taps == 1)
