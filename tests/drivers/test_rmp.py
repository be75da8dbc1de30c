import argparse
from math import degrees

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pacenote.drivers.catalog import open_driver
from pacenote.drivers.rmp import codec
from pacenote.drivers.rmp.emulator import TRACTOR, RmpEmulator, encode_status
from pacenote.drivers.sim.plane import Plane
from pacenote.tools.commands import calibrate
from support.rigs import rig_for
from support.vectors import vectors

COMMANDS, STATUS, STREAMS = (
    vectors("segway-rmp", f"classic_{group}") for group in ("encode", "decode", "stream")
)


def decode(data):
    frames = map(codec.decode_status, codec.Framer().feed(data))
    return [frame for frame in frames if frame[0]]


@pytest.mark.parametrize("name", [name for name in COMMANDS if name != "shutdown"])
def test_commands_match_the_vectors(name):
    words = [COMMANDS[name][key] for key in ("velocity", "turn", "config", "parameter")]
    assert codec.encode_command(*words) == COMMANDS[name]["bytes"]


def test_commands_are_clamped():
    assert codec.encode_command(40_000, 40_000) == COMMANDS["limit_positive"]["bytes"]
    assert codec.encode_command(-1177, -1025) == COMMANDS["limit_negative"]["bytes"]


@pytest.mark.parametrize("name", STATUS)
def test_status_matches_the_vectors(name):
    ((identifier, words),) = decode(STATUS[name]["bytes"])
    assert identifier == STATUS[name]["id"]
    values, bits = (codec.counters(words), 32) if identifier in (0x403, 0x404) else (words, 16)
    raw = STATUS[name]["raw"]
    assert list(values[: len(raw)]) == [value % 2**bits for value in raw]


@pytest.mark.parametrize("model", ["100", "200"])
def test_scales_match_the_vectors(model):
    scales = codec.MODELS[model]
    words = {name: decode(vector["bytes"])[0][1] for name, vector in STATUS.items()}
    forward, turn = (codec.signed(each, 32) for each in codec.counters(words["forward_and_turn"]))
    left, _, yaw_rate, _ = map(codec.signed, words["speeds"])
    ours = {
        ("forward_and_turn", "forward_m"): forward / scales.per_metre,
        ("forward_and_turn", "turn_deg"): degrees(turn / scales.per_radian),
        ("speeds", "left_mps"): left / scales.per_speed,
        ("speeds", "yaw_rate_dps"): -degrees(yaw_rate / codec.YAW_RATE_COUNTS),
        ("mode_and_batteries", "base_battery_v"): codec.battery_volts(words["mode_and_batteries"]),
    }
    for (name, key), value in ours.items():
        assert value == pytest.approx(STATUS[name][f"rmp{model}"][key], rel=1e-5)
    assert codec.unit_faults(words["unit_status"]) == []
    assert codec.encode_command(scales.per_speed, 0) == COMMANDS[f"forward_rmp{model}"]["bytes"]


@pytest.mark.parametrize("name", STREAMS)
def test_streams_match_the_vectors(name):
    frames = decode(STREAMS[name]["bytes"])
    assert [identifier for identifier, _ in frames] == STREAMS[name]["accepted_ids"]
    if expected := STREAMS[name].get("expected_delta"):
        before, after = (codec.counters(words) for _, words in frames)
        assert [codec.signed(b - a, 32) for a, b in zip(before, after, strict=True)] == expected


@given(st.lists(st.binary(max_size=40) | st.just(b"\xf0\x55\xaa"), max_size=8), st.integers(1, 50))
def test_the_framer_recovers_from_junk_however_it_is_cut(junk, size):
    frame = encode_status(0x402, 1, 2, 3, 4)
    data = b"".join(piece + frame[:9] + frame * 2 for piece in junk)
    framer = codec.Framer()
    found = [each for at in range(0, len(data), size) for each in framer.feed(data[at : at + size])]
    assert found == codec.Framer().feed(data)
    assert found.count(frame) >= len(junk)


@pytest.mark.parametrize("model", codec.MODELS)
def test_odometry_crosses_the_wraps_of_counters_and_clock_at_speed(model):
    emulator = RmpEmulator(Plane(drift=0), model)
    emulator.uptime = 653.0
    with rig_for(emulator) as rig:
        assert not rig.run(5, speed=2.5, turn=0.8)
        assert (rig["speed"], rig["turn"]) == pytest.approx((2.5, 0.8), rel=0.01)
        assert rig["pose"] == pytest.approx(rig.world.truth[:3], abs=0.005)
        assert rig.reading.epoch == 0


def test_a_jump_in_the_counters_is_a_fault_and_not_a_jump_in_the_pose():
    with rig_for("rmp") as rig:
        rig.emulator.counter_offsets[0] += 100_000
        assert rig.run(1) == {"the base's odometry jumped"}
        assert rig.reading.epoch == 1 and not rig["pose"].any()


@pytest.mark.parametrize(("speed", "epoch"), [(0, 0), (1, 1)])
def test_a_silence_loses_the_frame_only_if_the_base_moved(speed, epoch):
    with rig_for("rmp") as rig:
        rig.run(1, speed=speed)
        rig.emulator.inject("silent")
        rig.run(2)
        rig.emulator.inject(None)
        rig.run(1)
        assert rig.reading.epoch == epoch


@pytest.mark.parametrize(
    ("attribute", "value", "named"),
    [
        ("side_flags", 0x0200, "emergency stop open"),
        ("flags", 0x0480, "battery empty"),
        ("flags", 0, "motors off"),
        ("mode", 0, "disabled"),
        ("deaf", True, "ignores commands"),
    ],
)
def test_the_bases_own_faults_are_named(attribute, value, named):
    with rig_for(RmpEmulator(mode=TRACTOR)) as rig:
        setattr(rig.emulator, attribute, value)
        assert named in rig.run(1, speed=0.5).pop()


def test_warnings_are_not_faults_and_the_battery_is_read():
    with rig_for("rmp", "gains=tall") as rig:
        rig.emulator.flags |= 0x0100 | 0x1000 | 0x4000
        rig.emulator.volts = 73.0
        assert not rig.run(0.5, speed=0.5)
        assert rig.reading.battery == 0.5


def test_a_port_serves_one_driver():
    with rig_for("rmp") as rig, pytest.raises(OSError, match="in use"):
        open_driver(rig.emulator.spec)


@pytest.mark.parametrize("true_scale", [325.9, 446.9])
def test_calibration_finds_the_turn_scale_and_leaves_the_base_as_it_stood(true_scale):
    with rig_for(RmpEmulator(turn_scale=true_scale)) as rig:
        scale = calibrate.measure_turn_scale(rig.driver, 325.9, rig.emulator.step)
        assert scale == pytest.approx(true_scale, rel=0.01)
        assert rig.world.truth[:3] == pytest.approx((0, 0, 0), abs=0.05)


def test_calibration_refuses_an_unbelievable_result():
    with rig_for(RmpEmulator(turn_scale=2000)) as rig, pytest.raises(ValueError, match="16%"):
        calibrate.measure_turn_scale(rig.driver, 325.9, rig.emulator.step)


@pytest.mark.parametrize("answer", ["", "y"])
def test_calibration_moves_nothing_unless_confirmed(monkeypatch, answer):
    with RmpEmulator() as emulator:
        monkeypatch.setattr(calibrate, "open_driver", lambda spec: emulator.open())
        monkeypatch.setattr("builtins.input", lambda prompt: answer)
        with pytest.raises(ValueError, match="not confirmed"):
            calibrate.run(argparse.Namespace(spec=emulator.spec))
        emulator.step()
        assert not any(emulator.world.truth)
