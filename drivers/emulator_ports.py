"""The robot's end of a wire, on a pseudo-terminal or on loopback."""

import os
import socket
import tty
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Protocol

from .wire import Address, Handle, Wire

LOOPBACK = "127.0.0.1"


class Port(Protocol):
    def plug(self) -> None: ...
    def unplug(self) -> None: ...
    def read(self) -> list[bytes]: ...
    def write(self, data: bytes) -> object: ...
    def close(self) -> None: ...


class PtyPort:
    """Like a USB adapter under /dev/serial/by-id: a new device each time, behind the same name."""

    def __init__(self) -> None:
        self._folder = TemporaryDirectory(prefix="pacenote-")
        self.path = Path(self._folder.name) / "tty"
        self._wire = Wire("serial", self._create)
        self.read, self.write = self._wire.read, self._wire.write
        self.plug()

    def plug(self) -> None:
        if self._wire.handle is None:
            self._wire.open()

    def unplug(self) -> None:
        if self._wire.handle is not None:
            self.path.unlink()
            self._wire.close()
            os.close(self._device)

    def close(self) -> None:
        self.unplug()
        self._folder.cleanup()

    def _create(self) -> Handle:
        ours, self._device = os.openpty()  # held open, so the terminal outlives each driver
        tty.setraw(self._device)
        os.set_blocking(ours, False)
        self.path.symlink_to(os.ttyname(self._device))
        return os.fdopen(ours, "r+b", buffering=0)


class UdpPort:
    """Writes to `peer`: the latest sender or, if `loyal`, the first."""

    def __init__(self, loyal: bool = False) -> None:
        self._socket = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        self._socket.bind((LOOPBACK, 0))
        self._socket.setblocking(False)
        self._loyal, self._plugged = loyal, True
        self.number: int = self._socket.getsockname()[1]
        self.peer: Address | None = None

    def plug(self) -> None:
        if not self._plugged:
            self.read()
        self._plugged = True

    def unplug(self) -> None:
        self._plugged = False

    def read(self) -> list[bytes]:
        datagrams = []
        with suppress(BlockingIOError):
            while True:
                datagram, sender = self._socket.recvfrom(65536)
                if self._plugged and not (self._loyal and self.peer not in (None, sender)):
                    self.peer = sender
                    datagrams.append(datagram)
        return datagrams

    def write(self, data: bytes) -> None:
        if self._plugged and self.peer:
            with suppress(BlockingIOError):
                self._socket.sendto(data, self.peer)

    def close(self) -> None:
        self._socket.close()


class TcpPort:
    """Serves one client at a time, and refuses connections while unplugged."""

    def __init__(self) -> None:
        self.number = 0
        self._client = Wire("tcp", self._accept)
        self.write = self._client.write
        self._reserve()

    def plug(self) -> None:
        self._listener.listen()

    def unplug(self) -> None:
        self.close()
        self._reserve()

    def read(self) -> list[bytes]:
        pieces = self._client.read()
        if self._client.handle is None:
            with suppress(OSError):
                self._client.open()
        return pieces + self._client.read()

    def close(self) -> None:
        self._client.close()
        self._listener.close()

    def _reserve(self) -> None:
        self._listener = socket.socket()
        self._listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        self._listener.bind((LOOPBACK, self.number))
        self._listener.setblocking(False)
        self.number = self._listener.getsockname()[1]

    def _accept(self) -> socket.socket:
        client, _ = self._listener.accept()
        client.setblocking(False)
        client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return client
