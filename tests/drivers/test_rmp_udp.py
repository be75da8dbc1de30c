import pytest
from hypothesis import given
from hypothesis import strategies as st

from pacenote.drivers.rmp_udp import codec
from pacenote.drivers.rmp_udp.emulator import SPEED_LIMIT, TURN_LIMIT, RmpUdpEmulator
from support.rigs import rig_for
from support.vectors import vectors

COMMANDS, REPLIES, V3 = (vectors("segway-rmp", g) for g in ("ccu_encode", "ccu_decode", "v3"))
LAYOUT = codec.feedback_layout(REPLIES["default_bitmaps"]["bitmaps"])


@pytest.mark.parametrize("name", [name for name in COMMANDS if name != "max_velocity"])
def test_commands_match_the_vectors(name):
    vector = COMMANDS[name]
    if vector["id"] == codec.MOTION:
        assert codec.encode_motion(vector["value1"], -vector["value2"]) == vector["bytes"]
    else:
        assert codec.encode_setting(vector["value1"], vector["value2"]) == vector["bytes"]


def test_the_crc_matches_the_vectors():
    assert codec.crc(b"123456789") == b"\xbb\x3d"
    for vector in (*COMMANDS.values(), *REPLIES.values(), *V3.values()):
        assert codec.intact(vector["bytes"]) != vector.get("reject", False)
    assert len(V3["v3_feedback"]["bytes"]) == codec.V3_REPLY_SIZE


def test_replies_match_the_vectors():
    settings = codec.decode_settings(REPLIES["forced_config"]["bytes"])
    assert settings[:4] == pytest.approx((2.2352, 3.923, 3.0, 257))
    assert settings.bitmaps == (2**32 - 1,) * 3 + (0,)
    vector = REPLIES["default_bitmaps"]
    expected = tuple(vector["items"].get(str(item), 0) for item in codec.ITEMS)
    assert codec.decode_feedback(vector["bytes"], LAYOUT) == expected


@pytest.mark.parametrize("name", ["sparse_bitmaps", "kill_switch"])
def test_sparse_replies_match_the_vectors(name):
    vector = REPLIES[name]
    present = [item for item in codec.selected_items(vector["bitmaps"]) if item in codec.ITEMS]
    values = codec.feedback_layout(vector["bitmaps"]).unpack(vector["bytes"])
    assert list(values) == [vector["items"].get(str(item), 0) for item in present]


@given(st.binary(min_size=386, max_size=386) | st.binary(min_size=82, max_size=82) | st.binary())
def test_any_reply_decodes_to_usable_limits_or_to_nothing(data):
    settings = codec.decode_settings(codec.seal(data))
    feedback = codec.decode_feedback(codec.seal(data), LAYOUT)
    assert settings is None or settings.speed_limit > 0
    assert feedback is None or min(feedback.speed_limit, feedback.turn_limit, feedback.track) > 0


def test_limits_come_from_the_base_and_awkward_settings_are_put_right():
    emulator = RmpUdpEmulator()
    emulator.settings |= {SPEED_LIMIT: 8.0, TURN_LIMIT: 1.5, codec.SET_OPTIONS: 0x106}
    emulator.settings |= {17: 0x1FFF, 18: 0, 19: 0}
    with rig_for(emulator) as rig:
        assert [actuator.high for actuator in rig.driver.body.actuators] == [8.0, 1.5]
        assert emulator.settings[codec.SET_OPTIONS] == 0x105
        assert not rig.run(1, speed=0.5, turn=0.5)
        assert rig.world.truth[3:] == pytest.approx((0.5, 0.5), rel=0.1)
        emulator.settings[SPEED_LIMIT] = 2.0
        rig.run(1, speed=0.5)
        assert rig["speed"] == pytest.approx(0.5)


def test_the_kill_switch_is_named_and_its_release_moves_nothing():
    with rig_for("rmp-udp") as rig:
        rig.run(1, speed=0.5)
        rig.emulator.faults = codec.KILL_SWITCH
        assert rig.run(1, speed=0.5) == {"the base's kill switch is pressed"}
        rig.emulator.faults = 0
        rig.run(1, speed=0.5)
        assert rig.reading.fault is None and rig["speed"] == 0


@pytest.mark.parametrize("options", ["", "balancing=1"])
def test_a_balancing_base_is_driven_only_if_declared_and_never_dropped(options):
    emulator = RmpUdpEmulator()
    emulator.state = codec.BALANCE_OR_DISABLED
    with rig_for(emulator, options) as rig:
        faults = rig.run(1, speed=0.5)
        assert emulator.moving == (not faults) == bool(options)
        rig.run(1)
        rig.driver.close()
        emulator.step()
        assert not emulator.fallen


@pytest.mark.parametrize(("speed", "state"), [(0, codec.STANDBY), (1, codec.TRACTOR)])
def test_closing_cuts_the_torque_only_at_rest(speed, state):
    with rig_for("rmp-udp") as rig:
        rig.run(1, speed=speed)
        rig.driver.close()
        rig.emulator.step()
        assert rig.emulator.state == state


def test_v3_firmware_is_recognised():
    with RmpUdpEmulator() as emulator, pytest.raises(OSError, match="V3 firmware"):
        emulator.v3 = True
        emulator.open()
