"""Driving a robot process in real time, on a machine that may be busy."""

import multiprocessing
import os
import time
from collections import Counter
from contextlib import contextmanager, suppress

from pacenote.controller.supervisor.pacer import Pacer
from pacenote.tools import RefusedError

SPIN = (0.0, 0.5)  # on the spot, so it never leaves the track


def keep_driving(teacher, seconds):
    """Spin, arming again after each stop. Returns how often it stopped, by cause."""
    stops, end = Counter(), time.monotonic() + seconds
    while time.monotonic() < end:
        with suppress(RefusedError):
            run = teacher.arm("teacher")
            while time.monotonic() < end:
                telemetry = teacher.pulse(SPIN)
                if telemetry.run == run.id and telemetry.driver == "nobody":
                    stops[telemetry.cause] += 1
                    break
    return stops


@contextmanager
def beside(work, *arguments):
    """Runs `work` in a forked process until the block ends."""
    process = multiprocessing.get_context("fork").Process(target=work, args=arguments, daemon=True)
    process.start()
    try:
        yield process
    finally:
        process.kill()
        process.join()


def _idle(missed, parent):
    pacer = Pacer()
    while os.getppid() == parent:
        pacer.wait()
        missed.value = pacer.missed


@contextmanager
def missed_ticks(teacher):
    """Gives a dict that ends up with the ticks missed by the robot and by an empty 30 Hz loop."""
    missed, empty = {}, multiprocessing.RawValue("i")
    before = teacher.pulse().missed
    with beside(_idle, empty, os.getpid()):
        yield missed
        missed |= {"robot": teacher.pulse().missed - before, "empty loop": empty.value}
