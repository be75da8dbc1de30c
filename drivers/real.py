"""What every real robot's driver shares: opening, naming faults, holding still, and the guard."""

from abc import abstractmethod
from collections.abc import Callable
from contextlib import ExitStack
from math import inf
from threading import RLock
from typing import Self

import numpy as np

from .base_clock import BaseClock, Frame
from .ground import MAX_GAP, Pose, odometry_fault
from .guard import Guard
from .guard_process import PATIENCE
from .interface import Body, Driver, Reading, Vector
from .wire import Wire

SILENCE = 0.2  # s without a good frame
IDLE = 0.05  # s without a command, after which `sense` keeps the conversation going
ALARM = 0.25  # s for which a passing event stays a fault
OPEN_TIMEOUT = 4.0  # s; many microcontrollers restart when their port is opened

SILENT = "the base is silent"
GARBLED = "data from the base is garbled"
STALLED = "commands to the base stalled, so it was stopped"
HALTED = "the base was halted"
UNGUARDED = "the guard process is restarting"


class RealDriver(Driver):
    """After a fault or `halt`, the base is held still until it is commanded to stand still.

    So a caller that misses a fault cannot make motion resume. A subclass reads in `_receive`,
    passing each frame's time to `_accept`, and writes in `_send`.
    """

    def __init__(self, wire: Wire, stop: bytes, unanswered: str, wrap: float | None = None) -> None:
        """`wire` carries motion, which `stop` ends. `unanswered` is the error if none replies."""
        self.guard: Guard | None = None
        self._wire, self._stop, self._unanswered = wire, stop, unanswered
        self._clock = BaseClock(wrap)
        self._reading = Reading(np.zeros(0), [])
        self._pose = Pose()
        self._odometer: tuple[float, ...] | None = None  # the base's last counters, as it sent them
        self._silence = SILENCE
        self._lock = RLock()
        self._heard = self._commanded = -inf
        self._opening = True
        self._opened: float | None = None
        self._trouble = self._alarm = ("", -inf)
        self._held = self._moving = self._closed = self._in_touch = False

    @abstractmethod
    def _receive(self, now: float) -> None:
        """Take in what has arrived."""

    @abstractmethod
    def _send(self, values: list[float] | None, now: float) -> None:
        """Send a command, or for None keep the base still and go on with any handshake."""

    @abstractmethod
    def _base_fault(self, now: float) -> str | None:
        """What a base that is being heard has against driving."""

    @abstractmethod
    def _start_over(self) -> None:
        """Forget the handshake: the base went silent or rebooted."""

    def _connect(self) -> None:
        self._wire.open()

    def _reconnect(self, now: float) -> None:
        self._wire.reconnect(now)

    def _disconnect(self) -> None:
        self._wire.close()

    def open(self, pause: Callable[[], float]) -> Self:
        with ExitStack() as on_failure:
            on_failure.callback(self.close)
            self._connect()
            start = now = pause()
            while self._heard == -inf:
                if now - start > OPEN_TIMEOUT:
                    self._give_up(pause)
                self._reconnect(now)
                self._send(None, now)
                now = pause()
                self._receive(now)
            if self.body.actuators:
                self.guard = Guard(self._stop)
            self._transmit(None, now)
            self._opening, self._opened = False, now
            on_failure.pop_all()
        return self

    def sense(self, now: float) -> Reading:
        with self._lock:
            if self._closed:
                return self._reading
            if self._opened is not None:
                self._first_tick(now, self._opened)
            self._reconnect(now)
            self._receive(now)
            if self._in_touch and now - self._heard > self._silence:
                self._in_touch = False
                self._start_over()
            idle = now - self._commanded
            if self._moving and idle > PATIENCE:
                self._raise_alarm(STALLED, now)
            elif self._moving and self._held:
                self._raise_alarm(HALTED, now)
            self._reading.fault = fault = self._fault(now)
            if fault:
                self._held = True
            if fault if self._moving else idle > IDLE:
                self._transmit(None, now)
            return self._reading

    def command(self, values: Vector, now: float) -> None:
        with self._lock:
            if self._closed:
                return
            asked: list[float] = values.tolist()
            moves = any(asked[i] for i in self._rates)
            self._held = self._held and (moves or self._reading.fault is not None)
            self._commanded = now
            self._transmit(None if self._held else asked, now)
            self._moving = moves and not self._held

    def halt(self) -> None:
        with self._lock:
            self._held = True  # `_moving` stays, so that the next `sense` names the stop
            self._wire.write(self._stop)

    def close(self) -> None:
        with self._lock:
            if self._closed:
                return
            for _ in range(3):  # nothing follows that would make up for a lost datagram
                self.halt()
            self._closed = True
            self._reading.fault = "the driver is closed"
            self._disconnect()
            if self.guard:
                self.guard.close()

    def _declare(self, body: Body) -> None:
        self.body = body
        self._rates = [i for i, each in enumerate(body.actuators) if each.kind == "rate"]
        self._reading.values = np.zeros(body.width)
        self._reading.stamps = [-inf] * len(body.sensors)
        for sensor in body.sensors:
            if sensor.gaps:
                self._reading.values[body.slots[sensor.name]] = np.nan

    def _accept(self, base_time: float, now: float) -> bool:
        """Whether a frame stamped `base_time` by the base is news."""
        verdict = self._clock.judge(base_time, now)
        if verdict is Frame.FRESH:
            self._heard, self._in_touch = now, True
            return True
        if verdict is Frame.REBOOTED:
            self._rebooted(now)
        else:
            self._note(verdict.value, now)
        return False

    def _travel(
        self, shift: complex, turn: float, dt: float, now: float, max_gap: float = MAX_GAP
    ) -> None:
        """Add a step to the pose or, if it cannot be trusted, start a new epoch where we are."""
        if fault := odometry_fault(shift, turn, dt, max_gap):
            self._reading.epoch += 1
            self._raise_alarm(fault, now)
        else:
            self._pose.advance(shift, turn)

    def _rebooted(self, now: float) -> None:
        self._reading.epoch += 1
        self._raise_alarm(Frame.REBOOTED.value, now)
        self._odometer = None
        self._start_over()

    def _note(self, trouble: str, now: float) -> None:
        """Something that is a fault only if no good frames come with it."""
        self._trouble = (trouble, now)

    def _raise_alarm(self, event: str, now: float) -> None:
        self._alarm = (event, now)

    def _give_up(self, pause: Callable[[], float]) -> None:
        trouble = self._trouble[0]
        raise OSError(f"{self._unanswered} ({trouble})" if trouble else self._unanswered)

    def _first_tick(self, now: float, opened: float) -> None:
        """Drop what is stale, if the caller was slow to start or has a clock of its own."""
        self._opened = None
        if not 0 <= now - opened <= SILENCE:
            self._wire.read()
            self._clock.forget()
            self._odometer = None
            self._heard, self._in_touch = -inf, False
            self._trouble = self._alarm = ("", -inf)
            self._reading.stamps = [-inf] * len(self.body.sensors)

    def _fault(self, now: float) -> str | None:
        if now - self._alarm[1] <= ALARM:
            return self._alarm[0]
        if self._wire.handle is None:
            return f"the base is disconnected: {self._wire.error}"
        if now - self._heard > self._silence:
            return self._trouble[0] if now - self._trouble[1] <= self._silence else SILENT
        if self.guard and not self.guard.ready:
            return UNGUARDED
        return self._base_fault(now)

    def _transmit(self, values: list[float] | None, now: float) -> None:
        if self.guard:  # first, so that it has the connection before any motion goes down it
            self.guard.watch(self._wire.handle)
        self._moving = False
        self._send(values, now)
