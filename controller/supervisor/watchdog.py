"""Halts the body from another thread when the tick stops coming."""

import threading
import time
from collections.abc import Callable

from ..tasks.spec import PERIOD
from .pilot import STALL_TICKS

# Long enough that the pilot, when it does tick again, knows that it stalled and disarms.
LIMIT = (STALL_TICKS + 1) * PERIOD


class Watchdog:
    def __init__(self, halt: Callable[[], None]) -> None:
        self._halt = halt
        self._closed = threading.Event()
        self.feed()
        self._thread = threading.Thread(target=self._watch, name="watchdog", daemon=True)
        self._thread.start()

    def feed(self) -> None:
        self._due = time.monotonic() + LIMIT

    def close(self) -> None:
        self._closed.set()
        self._thread.join()

    def _watch(self) -> None:
        while not self._closed.wait(max(self._due - time.monotonic(), PERIOD / 3)):
            if time.monotonic() >= self._due:
                self._halt()
