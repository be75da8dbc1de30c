"""A real `pacenote robot` process on an emulated base that runs in real time."""

import threading
import time
from contextlib import contextmanager

from support.field import Field, course
from support.rigs import EMULATORS


def eventually(attempt, seconds=20):
    """A busy machine can stall the robot, which then rightly refuses for a moment."""
    deadline = time.monotonic() + seconds
    while True:
        try:
            if result := attempt():
                return result
        except ValueError:
            if time.monotonic() > deadline:
                raise
        assert time.monotonic() < deadline
        time.sleep(0.002)


@contextmanager
def taught_base(name, skill):
    """An emulator stepping on its own thread, after `skill` was taught a route on it."""
    with EMULATORS[name]() as base:
        with Field(skill, base, "route") as field:
            field.teach_route(course(30))
        done = threading.Event()

        def step():
            last = time.monotonic()
            while not done.wait(0.004):
                last, before = time.monotonic(), last
                base.step(last - before)

        thread = threading.Thread(target=step)
        thread.start()
        try:
            yield base
        finally:
            done.set()
            thread.join()
