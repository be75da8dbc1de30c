"""A serial port or socket that never blocks or raises once open, and comes back by itself."""

import os
import socket
import termios
from collections.abc import Callable
from contextlib import suppress
from typing import Literal, Protocol
from urllib.parse import urlsplit

import serial

RETRY = 0.25  # s between attempts to reconnect
MAX_READS = 256  # per call, so that a flood cannot hold up the tick

Address = tuple[str, int]


class Handle(Protocol):
    def fileno(self) -> int: ...
    def close(self) -> None: ...


class Wire:
    """`handle` is None while the wire is down, and `error` says why."""

    def __init__(
        self, kind: Literal["serial", "udp", "tcp"], connect: Callable[[], Handle]
    ) -> None:
        self.kind = kind
        self.handle: Handle | None = None
        self.error = "not connected"
        self._connect = connect
        self._tried = float("inf")

    def open(self) -> None:
        """Connect now, or raise OSError."""
        self.handle = self._connect()

    def reconnect(self, now: float) -> None:
        if self.handle is None and abs(now - self._tried) >= RETRY:
            self._tried = now
            try:
                self.open()
            except OSError as error:
                self.error = error.strerror or str(error)

    def read(self) -> list[bytes]:
        """All that has arrived: datagrams, or pieces of a stream."""
        pieces: list[bytes] = []
        while self.handle is not None and len(pieces) < MAX_READS:
            try:
                piece = os.read(self.handle.fileno(), 65536)
            except OSError as error:
                self._failed(error)
                break
            if not piece:  # how an idle serial port answers, and a closed connection
                if self.kind == "tcp":
                    self.close("the robot closed the connection")
                break
            pieces.append(piece)
        return pieces

    def write(self, data: bytes) -> bool:
        """Send now or not at all: a command kept for later would be a stale one."""
        if self.handle is None:
            return False
        try:
            whole = os.write(self.handle.fileno(), data) == len(data)
        except OSError as error:
            self._failed(error)
            return False
        if not whole and self.kind == "tcp":
            self.close("the robot is not reading its commands")
        return whole

    def close(self, why: str = "closed") -> None:
        handle, self.handle, self.error = self.handle, None, why
        if handle is not None:
            with suppress(OSError):
                handle.close()

    def _failed(self, error: OSError) -> None:
        nobody_listens = self.kind == "udp" and isinstance(error, ConnectionRefusedError)
        if not (isinstance(error, BlockingIOError) or nobody_listens):
            self.close(error.strerror or str(error))


def serial_wire(device: str, baud: int) -> Wire:
    def connect() -> Handle:
        try:
            port = serial.Serial(device, baud, timeout=0, exclusive=True)
        except serial.SerialException as error:
            if isinstance(error.__context__, BlockingIOError):
                raise OSError(f"{device} is in use by another program") from None
            why = os.strerror(error.errno) if error.errno else "it is not a serial port"
            raise OSError(f"cannot open {device}: {why}") from None
        except (termios.error, ValueError, OverflowError) as error:
            raise OSError(f"cannot set {device} to {baud} baud: {error}") from None
        with suppress(ValueError, NotImplementedError):  # only some adapters have this timer
            port.set_low_latency_mode(True)
        return port

    return Wire("serial", connect)


def udp_wire(address: Address, local_port: int = 0) -> Wire:
    def connect() -> Handle:
        link = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        link.setblocking(False)
        try:
            link.bind(("", local_port))
            link.connect(address)
        except (OSError, OverflowError) as error:
            link.close()
            raise OSError(f"cannot reach {address[0]} from port {local_port}: {error}") from None
        return link

    return Wire("udp", connect)


def tcp_wire(address: Address) -> Wire:
    def connect() -> Handle:
        link = socket.socket()
        link.setblocking(False)
        link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        link.connect_ex(address)  # a refusal shows at the first read or write
        return link

    return Wire("tcp", connect)


def resolve(address: str, default_port: int | None = None) -> Address:
    """`HOST[:PORT]` as an IPv4 address and port. Done once, because a look-up may block."""
    try:
        parts = urlsplit(f"//{address}")
        host, port = parts.hostname, default_port if parts.port is None else parts.port
    except ValueError:
        host = port = None
    if not host or not port or "/" in address:
        raise ValueError(f"{address!r} is not HOST:PORT, with a port from 1 to 65535")
    try:
        return socket.gethostbyname(host), port
    except OSError as error:
        raise OSError(f"cannot find host {host}: {error.strerror}") from None
