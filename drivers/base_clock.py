"""Tells new frames from repeated, late and post-reboot ones, by the clock the base puts in them."""

from enum import Enum
from math import remainder

MAX_LAG = 0.2  # s behind the promptest frame seen
DRIFT = 0.01  # how much slower than ours the base's clock may run
SETTLE = 0.5  # s; a clock that is out for longer than this has been restarted


class Frame(Enum):
    FRESH = ""
    REPEATED = "the base keeps repeating old data"
    LATE = "data from the base is arriving late"
    REBOOTED = "the base rebooted"


class BaseClock:
    def __init__(self, wrap: float | None = None) -> None:
        self.step = 0.0  # s on the base's clock from the previous good frame to the latest
        self._wrap = wrap
        self.forget()

    def forget(self) -> None:
        self._last: tuple[float, float] | None = None
        self._lag = 0.0
        self._late_since: float | None = None

    def judge(self, base_time: float, now: float) -> Frame:
        step = lag = 0.0
        verdict = Frame.FRESH
        if self._last is not None:
            step, elapsed = base_time - self._last[0], now - self._last[1]
            if self._wrap:
                step = elapsed + remainder(step - elapsed, self._wrap)
            lag = self._lag + elapsed * (1 - DRIFT) - step
            # A counter that wraps can come back from a reboot seeming to be ahead.
            if step < -SETTLE or (self._wrap and lag < -SETTLE - 2 * DRIFT * elapsed):
                verdict = Frame.REBOOTED
            elif step < 1e-6:
                return Frame.REPEATED
            elif lag > MAX_LAG:
                if self._late_since is None:
                    self._late_since = now
                if now - self._late_since < SETTLE:
                    return Frame.LATE
                verdict = Frame.REBOOTED
        self._lag = max(lag, 0.0) if verdict is Frame.FRESH else 0.0
        self.step, self._last, self._late_since = step, (base_time, now), None
        return verdict
