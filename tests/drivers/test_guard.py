"""Real processes and the real clock. The delay itself is measured by the benchmark."""

import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest

from support.rigs import EMULATORS, rig_for

OWNER = """
import sys
import numpy as np
from pacenote.drivers.catalog import open_driver, sleep_a_tick
driver = open_driver(sys.argv[1])
print(driver.guard.process.pid, flush=True)
values, ready = np.zeros(len(driver.body.actuators)), False
while True:
    fault = driver.sense(now := sleep_a_tick()).fault
    values[0], ready = 0.1 * (ready and not fault), not fault
    driver.command(values, now)
"""


def step_until(emulator, condition):
    start = last = time.monotonic()
    while not condition():
        time.sleep(0.005)
        now = time.monotonic()
        emulator.step(now - last)
        last = now
        assert now - start < 20


@contextmanager
def driven_by_a_process(name):
    """`moving` is the last command heard, which an RMP or Aibo never changes by itself."""
    with EMULATORS[name]() as emulator:
        command = [sys.executable, "-c", OWNER, emulator.spec]
        with subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, process_group=0
        ) as owner:
            try:
                step_until(emulator, lambda: emulator.moving)
                yield emulator, owner, int(owner.stdout.readline())
            finally:
                owner.kill()
            # The guard shares this pipe, so it closes only when both have gone.
            assert owner.communicate(timeout=20)[1] == b""


@pytest.mark.parametrize("sent", [signal.SIGKILL, signal.SIGSTOP])
@pytest.mark.parametrize("name", ["rmp", "rmp-udp", "aibo"])
def test_the_base_is_stopped_when_its_owner_is_killed_or_frozen(name, sent):
    with driven_by_a_process(name) as (emulator, owner, _):
        os.killpg(owner.pid, sent)
        step_until(emulator, lambda: not emulator.moving)
        assert not getattr(emulator, "fallen", False)


def test_the_guard_outlives_a_sigterm_to_every_process_of_a_service():
    with driven_by_a_process("rmp-udp") as (emulator, owner, guard):
        os.kill(guard, signal.SIGTERM)
        owner.terminate()
        step_until(emulator, lambda: not emulator.moving)


@pytest.mark.parametrize("name", ["rmp", "aibo"])
def test_the_guard_follows_a_reconnection(name):
    with rig_for(name) as rig:
        rig.emulator.inject("unplugged")
        rig.run(1)
        rig.emulator.inject(None)
        rig.run(3)
        assert not rig.run(1, speed=0.1)
        step_until(rig.emulator, lambda: not rig.emulator.moving)


def test_a_dead_guard_stops_the_base_and_is_replaced():
    with rig_for("rmp-udp") as rig:
        first = rig.driver.guard.process
        first.kill()
        first.wait()
        time.sleep(0.02)
        assert rig.run(0.3, speed=0.1) == {"the guard process is restarting"}
        assert not rig.emulator.moving
        deadline = time.monotonic() + 20
        while rig.run(0.1) and time.monotonic() < deadline:
            time.sleep(0.02)
        assert not rig.run(1, speed=0.1)
        step_until(rig.emulator, lambda: not rig.emulator.moving)
