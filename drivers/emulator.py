"""What every wire emulator shares: time stepped by hand, and faults to inject."""

import time
from abc import ABC, abstractmethod
from collections import deque
from random import Random
from typing import NoReturn, Self

from .catalog import open_driver
from .emulator_ports import Port
from .ground import TICK
from .interface import Driver

FAULTS = {
    "noisy": "every message comes twice, with junk between; a driver should ride through it",
    "junk": "random bytes replace every message",
    "torn": "every message is cut short",
    "duplicated": "the last message is repeated, with nothing new",
    "backlog": "messages are held back, then all delivered when the fault is cleared",
    "silent": "the base obeys but sends nothing",
    "unplugged": "nothing passes either way, and a serial device disappears",
}
BOOT_TIME = 0.5  # s


class Emulator(ABC):
    """A robot at the far end of a real pty or socket. Its time moves only in `step`.

    with RmpEmulator() as base:
        driver = base.open()
        for _ in range(30):
            now = base.step()
            reading = driver.sense(now)
            driver.command(values, now)
    """

    spec: str  # what `open_driver` needs to reach it

    def __init__(self, *ports: Port) -> None:
        self.now = 0.0
        self.uptime = 10.0  # the base's own clock; negative while it boots
        self._ports = ports
        self._fault: str | None = None
        self._random = Random(0)
        self._last: dict[Port, bytes] = {}
        self._backlog: deque[tuple[Port, bytes]] = deque(maxlen=1000)
        self._power_on()

    @property
    @abstractmethod
    def moving(self) -> bool:
        """Whether the last motion command that the base received asks it to move."""

    @abstractmethod
    def _power_on(self) -> None:
        """Set all that a reboot resets."""

    @abstractmethod
    def _serve(self, dt: float) -> None:
        """Obey what has arrived, move the world on by `dt` and report."""

    @abstractmethod
    def _coast(self, dt: float) -> None:
        """Move the world on with the robot's computer off."""

    def step(self, dt: float = TICK) -> float:
        """Let `dt` seconds pass, and return the time."""
        self.now += dt
        self.uptime += dt
        if self.uptime > 0:
            self._serve(dt)
        else:
            for port in self._ports:
                port.read()
            self._coast(dt)
        return self.now

    def open(self, options: str = "") -> Driver:
        """The real driver, opened in this thread while the emulator steps."""
        joiner = "&" if "?" in self.spec else "?"
        return open_driver(f"{self.spec}{joiner}{options}", self.step)

    def run(self) -> NoReturn:
        """Step in real time, for ever."""
        last = time.monotonic()
        while True:
            time.sleep(0.005)
            now = time.monotonic()
            self.step(now - last)
            last = now

    def inject(self, fault: str | None) -> None:
        """Start one of `FAULTS`, which lasts until the next call; None clears it."""
        if fault is not None and fault not in FAULTS:
            raise ValueError(f"unknown fault {fault!r}; choose from {', '.join(FAULTS)}")
        if "unplugged" in (fault, self._fault):
            self._set_plugged(fault != "unplugged")
        self._fault = fault
        while self._backlog and fault != "backlog":
            self._emit(*self._backlog.popleft())

    def reboot(self) -> None:
        self.uptime = -BOOT_TIME
        self._power_on()

    def close(self) -> None:
        for port in self._ports:
            port.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _set_plugged(self, plugged: bool) -> None:
        for port in self._ports:
            port.plug() if plugged else port.unplug()

    def _emit(self, port: Port, message: bytes) -> None:
        match self._fault:
            case None:
                self._last[port] = message
                port.write(message)
            case "noisy":
                for piece in (message, self._random.randbytes(7), message):
                    port.write(piece)
            case "junk":
                port.write(self._random.randbytes(len(message)))
            case "torn":
                port.write(message[:11])
            case "duplicated":
                port.write(self._last.get(port, message))
            case "backlog":
                self._backlog.append((port, message))
