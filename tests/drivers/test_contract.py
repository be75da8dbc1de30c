"""What every driver promises, whether simulated or on a wire."""

import threading

import numpy as np
import pytest

from support.rigs import EMULATORS, SIMULATORS, Rig, rig_for

SPEED = 0.15  # within every body's range


@pytest.fixture(params=[*SIMULATORS, *EMULATORS])
def rig(request):
    with rig_for(request.param) as rig:
        yield rig


@pytest.fixture(params=list(EMULATORS))
def wired(request):
    with rig_for(request.param) as rig:
        assert not rig.run(1, speed=SPEED)
        assert rig.emulator.moving
        yield rig


def at_rest(rig):
    return rig.world.truth[3:] == (0, 0)


def test_channels_are_well_declared_and_readings_fit_them(rig):
    body = rig.driver.body
    assert len(body.slots) == len(body.sensors)
    for actuator in body.actuators:
        assert actuator.low < actuator.high and actuator.max_change > 0
        assert actuator.kind != "rate" or actuator.low <= 0 <= actuator.high
        assert actuator.kind != "position" or actuator.name in body.slots
    for _ in range(30):
        rig.tick(speed=SPEED, turn=0.3)
        assert rig.reading.fault is None and rig.reading.epoch == 0
        assert rig.reading.values.shape == (body.width,)
        assert rig.reading.battery is None or 0 <= rig.reading.battery <= 1
        for sensor, stamp in zip(body.sensors, rig.reading.stamps, strict=True):
            values = rig.reading.values[body.slots[sensor.name]]
            values = values[~np.isnan(values)] if sensor.gaps else values
            assert ((sensor.low <= values) & (values <= sensor.high)).all()
            assert 0 <= rig.now - stamp < 0.2


def test_forward_is_forward_and_left_is_left(rig):
    x, y, heading = rig.world.truth[:3]
    rig.run(2, speed=SPEED, turn=0.4)
    truth = rig.world.truth
    moved = complex(truth[0] - x, truth[1] - y) * np.exp(-1j * heading)
    assert moved.real == pytest.approx(0.26, abs=0.03)
    assert moved.imag == pytest.approx(0.11, abs=0.03)
    if rig.poses:
        assert (rig["speed"], rig["turn"]) == pytest.approx((SPEED, 0.4), rel=0.05)
        assert rig["pose"] == pytest.approx(truth[:3], abs=0.03)


def test_zero_brings_it_to_rest(rig):
    rig.run(1, speed=SPEED, turn=0.4)
    rig.run(0.5)
    assert at_rest(rig)


@pytest.mark.parametrize("name", EMULATORS)
def test_opening_and_sensing_move_nothing(name):
    with EMULATORS[name]() as emulator:
        before = emulator.world.truth, list(getattr(emulator.world, "joints", []))
        driver = emulator.open()
        for _ in range(60):
            reading = driver.sense(emulator.step())
        assert reading.fault is None and min(reading.stamps) > emulator.now - 0.2
        driver.close()
        emulator.step()
        assert (emulator.world.truth, getattr(emulator.world, "joints", [])) == before


@pytest.mark.parametrize("offset", [-1000.0, 1000.0])
@pytest.mark.parametrize("name", EMULATORS)
def test_the_tick_may_have_another_clock_than_opening_had(name, offset):
    with EMULATORS[name]() as emulator:
        rig = Rig(emulator.open(), emulator)
        emulator.now += offset
        rig.run(0.5)
        assert not rig.run(2, speed=SPEED)
        assert emulator.moving and rig.reading.epoch == 0
        rig.driver.close()


@pytest.mark.parametrize("name", EMULATORS)
def test_a_base_that_never_answers_cannot_be_opened(name):
    with EMULATORS[name]() as emulator:
        emulator.inject("silent")
        with pytest.raises(OSError, match="answers"):
            emulator.open()


def test_halt_from_another_thread_holds_until_zero_is_commanded(wired):
    thread = threading.Thread(target=wired.driver.halt)
    thread.start()
    thread.join()
    wired.emulator.step()
    assert not wired.emulator.moving
    assert wired.run(1, speed=SPEED) == {"the base was halted"}
    assert at_rest(wired) and not getattr(wired.emulator, "fallen", False)
    wired.tick()
    wired.run(0.5, speed=SPEED)
    assert not at_rest(wired)


def test_closing_stops_it_and_ends_the_guard(wired):
    wired.driver.close()
    wired.emulator.step()
    assert not wired.emulator.moving and not getattr(wired.emulator, "fallen", False)
    assert wired.driver.guard.process.returncode == 0
    assert wired.run(1, speed=SPEED) == {"the driver is closed"}
    assert at_rest(wired)


def test_it_can_be_opened_again(wired):
    wired.driver.close()
    wired.driver = wired.emulator.open()
    wired.run(0.5)
    assert not wired.run(1, speed=SPEED) and wired.emulator.moving


def test_stray_junk_and_repeats_are_ridden_through(wired):
    wired.emulator.inject("noisy")
    assert not wired.run(2, speed=SPEED)
    if wired.poses:
        assert wired["pose"] == pytest.approx(wired.world.truth[:3], abs=0.03)


def assert_recovers_standing_still(rig):
    """The caller goes on asking for motion, as if it had missed the fault."""
    rig.run(6, speed=SPEED)
    assert rig.reading.fault is None
    assert at_rest(rig) and not getattr(rig.emulator, "fallen", False)
    rig.tick()
    assert not rig.run(1, speed=SPEED)
    assert rig.world.truth[3] == pytest.approx(SPEED, rel=0.3)
    if rig.poses:
        assert np.abs(np.diff(rig.poses, axis=0)).max() < 0.3 * SPEED


@pytest.mark.parametrize("seconds", [0.4, 5])
@pytest.mark.parametrize(
    ("fault", "causes"),
    [
        ("junk", ["garbled"]),
        ("torn", ["garbled", "silent"]),
        ("duplicated", ["repeating", "earlier session"]),
        ("backlog", ["silent"]),
        ("silent", ["silent"]),
        ("unplugged", ["disconnected", "silent"]),
    ],
)
def test_trouble_on_the_wire_is_named_and_stops_it(wired, fault, causes, seconds):
    wired.emulator.inject(fault)
    named = wired.run(0.3, speed=SPEED)
    assert any(cause in text for cause in causes for text in named)
    assert fault == "unplugged" or not wired.emulator.moving
    wired.run(seconds - 0.3, speed=SPEED)
    assert wired.reading.fault
    wired.emulator.inject(None)
    assert_recovers_standing_still(wired)


def test_a_reboot_is_named_and_starts_an_epoch(wired):
    wired.emulator.reboot()
    assert "the base rebooted" in wired.run(4, speed=SPEED)
    assert wired.reading.epoch == 1
    assert_recovers_standing_still(wired)


def test_a_stalled_caller_gets_a_fault_and_no_stale_data(wired):
    for _ in range(60):
        wired.emulator.step()
    assert wired.run(0.1, speed=SPEED)
    assert not wired.emulator.moving
    assert_recovers_standing_still(wired)
