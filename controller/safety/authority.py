"""Who drives: nobody, the teacher or the policy. A pure state machine that counts in ticks."""

from ..link.messages import Pulse
from ..skill.runs import Who

FRESH_TICKS = 7  # under 250 ms: the age limit of an echo, of a stick and of the last heartbeat
TAUGHT_TICKS = 3  # a stick held for longer by a failing link is obeyed but not learned

EMERGENCY_STOP = "emergency stop"
LOST_THE_TEACHER = "lost the teacher"


class Authority:
    """A request that is refused raises ValueError with the reason, and changes nothing."""

    def __init__(self, emergency: bool = False) -> None:
        self.driver: Who = "nobody"
        self.owner: str | None = None  # None while armed: the robot runs with no teacher
        self.emergency = emergency
        self.cause = EMERGENCY_STOP if emergency else "not armed yet"
        self.tick = 0
        self.stops = 0
        self._heard = 0
        self._took_over = 0
        self._stick: Pulse | None = None

    @property
    def stick(self) -> tuple[float, ...] | None:
        """The teacher's command, unless their hands are off or it has expired."""
        if self._stick is None or self.tick - self._stick.tick > FRESH_TICKS:
            return None
        return self._stick.action

    @property
    def teaching(self) -> bool:
        if self._stick is None or self.stick is None:
            return False
        return self._stick.teach and self.tick - self._heard <= TAUGHT_TICKS

    def advance(self, tick: int) -> None:
        self.tick = tick
        if self.owner is not None and tick - self._heard > FRESH_TICKS:
            self.stop(LOST_THE_TEACHER)

    def arm(self, session: str | None, driver: Who, tick: int, stops: int) -> None:
        if self.emergency:
            raise ValueError("the emergency stop is latched; release it first")
        if self.driver != "nobody":
            whose = "it is already armed" if self.owner == session else "someone else is driving"
            raise ValueError(f"{whose}; stop it first")
        self.require_current(tick, stops)
        self.driver, self.owner, self._heard = driver, session, self.tick

    def hear(self, session: str, pulse: Pulse) -> None:
        """A heartbeat that is late, or from someone who only watches, is dropped."""
        if self.driver == "nobody" or self._staleness(pulse.tick, pulse.stops):
            return
        if self.owner is None and pulse.action is not None:
            self.owner = session
        if self.owner != session:
            return
        self._heard, self._stick = self.tick, pulse
        if pulse.action is not None and self.driver == "policy":
            self.driver, self._took_over = "teacher", self.tick + 1

    def resume(self, session: str, tick: int, stops: int) -> None:
        if self.driver == "nobody" or self.owner != session:
            raise ValueError("only the teacher who is driving can hand over to the policy")
        self.require_current(tick, stops)
        if tick < self._took_over:
            raise ValueError("the request is older than the last takeover; try again")
        self.driver, self._stick = "policy", None

    def stop(self, cause: str, emergency: bool = False) -> None:
        """Always obeyed. Counting it even when disarmed voids any arm still on its way."""
        if self.driver != "nobody" or emergency:
            self.cause = cause
        self.driver, self.owner, self._stick, self._took_over = "nobody", None, None, 0
        self.emergency |= emergency
        self.stops += 1

    def release(self, tick: int, stops: int) -> None:
        self.require_current(tick, stops)
        self.emergency = False

    def leave(self, session: str) -> None:
        if self.owner == session:
            self.stop(LOST_THE_TEACHER)

    def require_current(self, tick: int, stops: int) -> None:
        if reason := self._staleness(tick, stops):
            raise ValueError(reason)

    def _staleness(self, tick: int, stops: int) -> str | None:
        if not 0 <= self.tick - tick <= FRESH_TICKS:
            return "the request took over 250 ms to arrive; try again"
        if stops != self.stops:
            return "the robot was stopped after the request was sent"
        return None
