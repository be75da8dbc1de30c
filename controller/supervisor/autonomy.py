"""Runs with no teacher. Only a person at the robot begins one: by `pacenote arm` or its button."""

import hmac
from dataclasses import dataclass

from ..skill.runs import RunInfo
from ..tasks.spec import RATE
from .pilot import Pilot

LONG_PRESS = 2 * RATE  # ticks
STAND_CLEAR = 3 * RATE  # ticks from a press to the run


@dataclass(frozen=True)
class Autonomy:
    ticket: str
    seconds: float | None = None  # the limits of a run that is given none
    laps: float | None = None

    def check(self, ticket: str) -> None:
        if not hmac.compare_digest(ticket.encode(), self.ticket.encode()):
            raise ValueError("only `pacenote arm`, on the robot itself, starts a run alone")

    def arm(
        self,
        pilot: Pilot,
        echo: tuple[int, int],
        seconds: float | None = None,
        laps: float | None = None,
    ) -> RunInfo:
        if seconds is None and laps is None:
            seconds, laps = self.seconds, self.laps
        return pilot.arm(None, "policy", echo, seconds, laps)


class Button:
    """A press stops the robot, in any mode. On an autonomous robot at rest, a short press starts
    a run after a pause, and a long one marks the start.
    """

    def __init__(self, pilot: Pilot, autonomy: Autonomy | None) -> None:
        self._pilot, self._autonomy = pilot, autonomy
        self._down = True  # one that is stuck down at start-up asks for nothing
        self._pressed: int | None = None  # when a press that may yet ask for something began
        self._due: int | None = None
        self._stops = 0

    def watch(self) -> None:
        """Call after each tick."""
        pilot, authority = self._pilot, self._pilot.authority
        if pilot.fault or authority.stops != self._stops or authority.driver != "nobody":
            self._pressed = self._due = None
        was_down, self._down = self._down, bool(pilot.reading and pilot.reading.button)
        if self._down and not was_down:
            idle = authority.driver == "nobody" and not pilot.limiter.moving and self._due is None
            pilot.stop("stopped by the button")
            self._pressed = authority.tick if idle and not pilot.fault else None
            self._due = None
        self._down |= was_down and pilot.fault is not None  # a silent base has released nothing
        self._stops = authority.stops
        if self._autonomy:
            try:
                self._obey(self._autonomy, authority.tick)
            except ValueError as refusal:
                authority.cause = f"the button was refused: {refusal}"

    def _obey(self, autonomy: Autonomy, tick: int) -> None:
        if self._pressed is not None and tick - self._pressed >= LONG_PRESS:
            self._pressed = None
            self._pilot.mark("start")
        elif self._pressed is not None and not self._down:
            self._pressed, self._due = None, tick + STAND_CLEAR
        elif self._due is not None and tick >= self._due:
            self._due = None
            autonomy.arm(self._pilot, (tick, self._stops))
