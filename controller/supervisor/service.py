"""Tells systemd, if it started this process, that the tick runs and how the robot stands."""

import os
import socket
from contextlib import suppress

from ..tasks.spec import RATE
from .pilot import Pilot

TICKS_APART = RATE // 5


class Service:
    """Fed by the tick's own thread, so that a hung tick starves systemd's watchdog."""

    def __init__(self) -> None:
        address = os.environ.get("NOTIFY_SOCKET", "")
        self._address = "\0" + address[1:] if address.startswith("@") else address
        self._socket = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
        self._socket.setblocking(False)
        self._due = 0
        self._news = "READY=1\n"

    def feed(self, pilot: Pilot) -> None:
        authority = pilot.authority
        if not self._address or authority.tick < self._due:
            return
        self._due = authority.tick + TICKS_APART
        status = f"{authority.driver} drives"
        if authority.driver == "nobody":
            status = f"disarmed: {pilot.fault or authority.cause}"
        with suppress(OSError):  # a full queue must not cost a tick; the next message makes up
            message = f"{self._news}WATCHDOG=1\nSTATUS={' '.join(status.split())}"
            self._socket.sendto(message.encode(), self._address)
            self._news = ""

    def close(self) -> None:
        self._socket.close()
