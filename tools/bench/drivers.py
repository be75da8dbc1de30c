"""Each real driver against its emulator: the cost of a tick, and how soon the guard stops it."""

import os
import signal
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from ...drivers.aibo.emulator import AiboEmulator
from ...drivers.bridge.emulator import BridgeEmulator
from ...drivers.catalog import open_driver, sleep_a_tick
from ...drivers.emulator import Emulator
from ...drivers.ground import TICK
from ...drivers.interface import Driver
from ...drivers.rmp.emulator import RmpEmulator
from ...drivers.rmp_udp.emulator import RmpUdpEmulator
from .options import Options
from .timing import Row

GUARDED = {"rmp": RmpEmulator, "rmp-udp": RmpUdpEmulator, "aibo": AiboEmulator}
# A bridge needs no guard: its commands expire at the far end.
EMULATORS = GUARDED | {
    "bridge over UDP": BridgeEmulator,
    "bridge over serial": partial(BridgeEmulator, serial=True),
}
TICKS = 60
STOPS = 4
PATIENCE = 20.0  # s


def cases(options: Options) -> Iterator[Row]:
    for name, build in EMULATORS.items():
        with build() as emulator:
            costs = tick_costs(emulator)
        yield _row(f"emulated {name}: sense and command", costs)
    for name, build in GUARDED.items():
        for sent in (signal.SIGKILL, signal.SIGSTOP):
            delays = []
            for attempt in range(STOPS):
                with build() as emulator:
                    delays.append(stop_delay(emulator, sent, TICK * attempt / STOPS))
            yield _row(f"emulated {name}: zero motion after {sent.name}", delays)


def _row(case: str, seconds: list[float]) -> Row:
    note = f"worst of {len(seconds)}: {1000 * max(seconds):.2f} ms"
    return Row(case, statistics.median(seconds), note=note)


def tick_costs(emulator: Emulator) -> list[float]:
    """Paced as on a robot, where each tick starts with cold caches."""
    driver = emulator.open()
    try:
        for _ in range(15):
            _tick(driver, emulator.step(), 0.0)
        costs = []
        for _ in range(TICKS):
            sleep_a_tick()
            now = emulator.step()
            start = time.thread_time()
            _tick(driver, now, 0.1)
            costs.append(time.thread_time() - start)
        if not emulator.moving:
            raise RuntimeError(f"{emulator.spec} was not being driven while it was timed")
        return costs
    finally:
        driver.close()


def _tick(driver: Driver, now: float, speed: float) -> bool:
    """Whether the base is free of faults."""
    healthy = not driver.sense(now).fault
    values = np.zeros(len(driver.body.actuators))
    values[0] = speed * healthy
    driver.command(values, now)
    return healthy


def stop_delay(emulator: Emulator, sent: signal.Signals, phase: float) -> float:
    """Seconds from signalling the process that drives until the base hears a stop."""
    command = [sys.executable, "-P", "-m", __name__, emulator.spec, str(os.getpid())]
    with subprocess.Popen(command) as owner:
        try:
            _step_until(emulator, lambda: emulator.moving)
            due = time.monotonic() + 3 * TICK + phase
            _step_until(emulator, lambda: time.monotonic() > due and emulator.moving)
            owner.send_signal(sent)
            return _step_until(emulator, lambda: not emulator.moving)
        finally:
            owner.kill()


def _step_until(emulator: Emulator, condition: Callable[[], bool]) -> float:
    start = last = time.monotonic()
    while not condition():
        time.sleep(0.002)
        now = time.monotonic()
        emulator.step(now - last)
        last = now
        if now - start > PATIENCE:
            raise RuntimeError(f"gave up waiting for {emulator.spec} to start or stop")
    return last - start


def _drive_for(parent: int, spec: str) -> None:
    driver, healthy = open_driver(spec), False
    while os.getppid() == parent:
        # After a fault, a driver moves again only once it has been asked to stand still.
        healthy = _tick(driver, sleep_a_tick(), 0.1 * healthy)


if __name__ == "__main__":
    _drive_for(int(sys.argv[2]), sys.argv[1])
