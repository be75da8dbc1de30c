"""30 Hz on absolute deadlines, with an injected clock."""

import time
from collections import deque
from collections.abc import Callable

from ..tasks.spec import PERIOD, RATE


class Pacer:
    """Ticks are numbered by their deadline, so a missed one is skipped, never made up for."""

    def __init__(
        self,
        clock: Callable[[], float] = time.monotonic,
        sleep: Callable[[float], None] = time.sleep,
    ) -> None:
        self._clock, self._sleep = clock, sleep
        self._origin: float | None = None
        self._number = 0
        self._lateness = deque([0.0], maxlen=3 * RATE)
        self.missed = 0

    @property
    def late(self) -> float:
        """The worst recent lateness, in seconds."""
        return max(self._lateness)

    def wait(self) -> tuple[int, float]:
        """Sleep until the next tick is due; return its number and the time."""
        if self._origin is None:
            self._origin = self._clock() - PERIOD
        due = self._number + 1
        deadline = self._origin + due * PERIOD
        self._sleep(max(deadline - self._clock(), 0.0))
        now = self._clock()
        self._lateness.append(max(now - deadline, 0.0))
        self._number = max(due, int((now - self._origin) / PERIOD))
        self.missed += self._number - due
        return self._number, now
