import subprocess
import sys
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pacenote import drivers
from pacenote.drivers.bridge import codec
from pacenote.drivers.bridge.driver import choose_wire
from pacenote.drivers.bridge.emulator import BridgeEmulator
from pacenote.drivers.catalog import open_driver, sleep_a_tick
from pacenote.drivers.interface import Body, Driver, Reading, Sensor
from pacenote.drivers.rmp.emulator import RmpEmulator
from pacenote.drivers.sim.plane import Plane
from support.rigs import Rig, rig_for

KEY = b"a key of 16 bytes or more"
ANYTHING = st.recursive(
    st.none() | st.integers(-(2**63), 2**63) | st.floats() | st.text(max_size=5) | st.binary(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=5), inner),
    max_leaves=5,
)


class Surveyor(Driver):
    """Sees where a simulated base truly is."""

    body = Body("surveyor", (Sensor("fix", "m, m, rad", 1 / 30, size=3),), ())

    def __init__(self, world):
        self.world = world

    def sense(self, now):
        return Reading(np.array(self.world.truth[:3]), [now])

    def command(self, values, now):
        pass

    def halt(self):
        pass


class Tampered(BridgeEmulator):
    changes = None

    def _say(self, kind, **fields):
        super()._say(kind, **fields | (self.changes or {}).get(kind, {}))


@given(st.lists(st.tuples(st.binary(), st.binary()), max_size=5), st.integers(1, 40))
def test_serial_frames_survive_junk_however_they_are_cut(pairs, size):
    envelope = codec.Envelope(serial=True)
    messages = [{"type": "sense", "data": payload + b"\xc0\xdb\xdc"} for _, payload in pairs]
    data = b"".join(junk + envelope.wrap(m) for (junk, _), m in zip(pairs, messages, strict=True))
    pieces = [data[at : at + size] for at in range(0, len(data), size)]
    assert [each for piece in pieces for each in envelope.unwrap([piece])] == messages


@given(st.integers(0, 26), st.integers(1, 255))
def test_a_signed_message_with_any_byte_changed_is_refused(at, change):
    envelope = codec.Envelope(serial=False, key=KEY)
    data = bytearray(envelope.wrap({"type": "stop"}))
    assert envelope.unwrap([bytes(data)]) == [{"type": "stop"}]
    data[at] ^= change
    assert envelope.unwrap([bytes(data)]) == [] and envelope.garbled


def test_only_a_signed_bridge_may_leave_the_machine(monkeypatch):
    monkeypatch.delattr("socket.socket")  # nothing can be sent
    with pytest.raises(ValueError, match="must be signed"):
        choose_wire("192.0.2.1:9", signed=False, baud=None)
    assert choose_wire("192.0.2.1:9", signed=True, baud=None).handle is None


def test_both_ends_need_the_same_key(tmp_path):
    key = tmp_path / "a key"
    key.write_bytes(KEY + b"\n")
    with rig_for(BridgeEmulator(key=key)) as rig:
        assert not rig.run(1, speed=1) and rig.emulator.moving
        rig.driver.close()
        key.write_bytes(KEY + b"?")
        with pytest.raises(OSError, match="same key"):
            rig.emulator.open()
        key.write_bytes(b"short")
        with pytest.raises(ValueError, match="16 bytes"):
            rig.emulator.open()


def test_a_command_expires_on_the_robot():
    with rig_for("bridge") as rig:
        rig.run(1, speed=1)
        rig.emulator.inject("unplugged")
        rig.run(0.25, speed=1)
        assert not rig.emulator.moving


def test_a_robot_may_declare_borders_and_a_button():
    world = open_driver("sim:racetrack")
    with rig_for(BridgeEmulator(world)) as rig:
        rig.emulator.button = True
        rig.run(0.5, speed=1)
        assert rig.driver.body == world.body
        assert rig.reading.button and np.isfinite(rig["borders"]).any()
        assert rig["pose"] == pytest.approx(world.truth[:3])


SCANNER = {"name": "laser", "unit": "m", "period": 0.2, "size": 360, "gaps": True}
DEGREES = {"first": 0, "step": 1, "reach": 5, "radius": 0.2}


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"version": 2}, "version 1"),
        ({"sensors": [{"name": "laser", "unit": "m"}]}, "laser lacks period"),
        ({"sensors": [SCANNER]}, "where its beams point"),
        ({"sensors": [SCANNER | {"laser": {"first": 0, "step": 0.1, "reach": 5}}]}, "lacks radius"),
        ({"sensors": [SCANNER | {"laser": DEGREES}]}, "in radians"),
        ({"sensors": [{"name": "a", "unit": "m", "period": 1, "size": 10**9}]}, "2048"),
        ({"sensors": [{"name": "a", "unit": "m", "period": 1, "sise": 2}]}, "unknown key"),
        ({"sensors": [{"name": "<b>", "unit": "m", "period": 1}]}, "not a name"),
        ({"actuators": [{"name": "a", "unit": "", "low": 1, "high": 2, "max_change": 1}]}, "0"),
    ],
)
def test_a_wrong_declaration_is_explained(change, named):
    with Tampered() as emulator, pytest.raises(ValueError, match=named):
        emulator.changes = {"body": change}
        emulator.open()


@given(st.sampled_from(["name", "unit", "period", "size", "low", "kind", "max_change"]), ANYTHING)
def test_any_declaration_is_a_usable_body_or_a_value_error(key, value):
    for group in ("sensors", "actuators"):
        message = codec.encode_body(Plane.body) | {"version": 1}
        message |= {each: list(message[each]) for each in ("sensors", "actuators")}
        message[group][0][key] = value
        try:
            assert hash(codec.decode_body(message))
        except ValueError as error:
            assert "\n" not in str(error)


def test_nothing_a_robot_sends_raises_or_moves_the_pose_far():
    with rig_for(Tampered()) as rig:

        @given(st.sampled_from(["time", "values", "battery", "fault", "pose", "speed"]), ANYTHING)
        def send(key, value):
            change = {"values": {key: value}} if key in ("pose", "speed") else {key: value}
            rig.emulator.changes = {"sense": change}
            rig.tick()
            assert np.abs(rig["pose"]).max() < 1

        send()
        rig.emulator.changes = {"sense": {"values": {"pose": [1, 2]}}}
        assert any("pose must be 3" in fault for fault in rig.run(2))


def test_another_process_can_add_a_pose_fix_and_its_loss_stops_the_base():
    with RmpEmulator() as base, BridgeEmulator(Surveyor(base.world)) as surveyor:
        step_base = base.step
        base.step = lambda: (step_base(), surveyor.step())[0]
        with closing(base.open(f"sensors={surveyor.spec}")) as driver:
            rig = Rig(driver, base)
            rig.run(0.5)
            assert not rig.run(2, speed=1, turn=0.2)
            assert tuple(rig["fix"]) == base.world.truth[:3]
            surveyor.inject("silent")
            assert rig.run(1, speed=1) == {"sensors from surveyor: the base is silent"}
            surveyor.inject(None)
            rig.run(1, speed=1)
            assert rig.reading.fault is None and not base.moving
            rig.tick()
            assert not rig.run(1, speed=1) and base.moving


def test_the_example_is_short_and_can_be_driven():
    example = Path(drivers.__file__).parent / "bridge" / "example.py"
    assert len(example.read_text().splitlines()) < 60
    with subprocess.Popen([sys.executable, "-I", example], stdout=subprocess.PIPE) as robot:
        try:
            with closing(open_driver(robot.stdout.readline().decode())) as driver:
                for _ in range(600):
                    reading = driver.sense(now := sleep_a_tick())
                    if reading.values[2] > 0.2:
                        break
                    driver.command(np.zeros(2), now)  # lifts the hold after any hiccup
                    driver.command(np.array([1.0, 0.0]), now)
                assert reading.values[2] > 0.2
        finally:
            robot.kill()
