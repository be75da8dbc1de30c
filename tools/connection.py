"""One signed connection to a robot: requests over TCP, datagrams over UDP."""

import select
import socket
import threading
import time
from contextlib import ExitStack, suppress
from typing import Any

from ..controller.link import signing
from ..controller.link.address import format_address
from ..controller.link.messages import Telemetry, decode, encode
from ..controller.link.signing import LinkError, Signer, WrongKeyError


class Connection:
    """One thread may wait for telemetry while others send and request."""

    def __init__(self, address: tuple[str, int], key: bytes, timeout: float) -> None:
        self._name = format_address(*address)
        self._requesting, self._sending = threading.Lock(), threading.Lock()
        with ExitStack() as sockets:
            try:
                self._tcp = sockets.enter_context(socket.create_connection(address, timeout))
                self._tcp.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                self._stream = sockets.enter_context(self._tcp.makefile("rb"))
                self._signer = self._shake_hands(key)
                self._udp = sockets.enter_context(
                    socket.socket(self._tcp.family, socket.SOCK_DGRAM)
                )
                self._udp.bind((self._tcp.getsockname()[0], 0))
                self._udp.setblocking(False)
                # Not connected: a robot with two addresses may answer from the other one.
                self._robot = self._tcp.getpeername()
            except LinkError:
                raise
            except OSError as error:
                reason = error.strerror or error
                raise LinkError(f"cannot reach a robot at {self._name}: {reason}") from error
            self._sockets = sockets.pop_all()
        self.session = self._signer.session.hex()

    def _shake_hands(self, key: bytes) -> Signer:
        robot_hello, hello = self._read(signing.HELLO.size), signing.make_hello()
        signing.check_hello(robot_hello)
        signer = Signer(key, robot_hello, hello, robot=False)
        self._tcp.sendall(hello + signer.proof)
        if not signer.trusts(self._read(signing.TAG_SIZE)):
            raise WrongKeyError(f"wrong key: the robot at {self._name} has another pairing key")
        return signer

    def _read(self, size: int) -> bytes:
        data = self._stream.read(size)
        if len(data) < size:
            raise LinkError(f"the robot at {self._name} closed the connection")
        return data

    def request(self, message: object, timeout: float) -> Any:
        payload = encode(message)
        if len(payload) + signing.TAG_SIZE > signing.MAX_REQUEST:
            raise ValueError(f"a request may hold at most {signing.MAX_REQUEST} bytes")
        with self._requesting:
            try:
                self._tcp.settimeout(timeout)
                self._tcp.sendall(self._signer.seal_frame(payload))
                (size,) = signing.LENGTH.unpack(self._read(signing.LENGTH.size))
                if size > signing.MAX_REPLY:
                    raise LinkError("the reply is too large")
                reply = self._signer.open_frame(self._read(size))
            except BaseException as error:
                self.close()  # an unread reply would be taken for the next request's
                if not isinstance(error, OSError | ValueError):
                    raise
                raise LinkError(f"lost the link to {self._name}: {error}") from error
        return decode(reply)

    def send(self, message: object) -> None:
        """A datagram that cannot be sent is lost like any other."""
        payload = encode(message)
        with self._sending, suppress(OSError):
            self._udp.sendto(self._signer.seal_datagram(payload), self._robot)

    def receive(self, timeout: float) -> Telemetry | None:
        """The newest telemetry, waiting up to `timeout` if none has arrived."""
        deadline, newest = time.monotonic() + timeout, None
        while True:
            wait = 0.0 if newest else max(0.0, deadline - time.monotonic())
            try:
                if not select.select([self._udp], [], [], wait)[0]:
                    break
                opened = self._signer.open_datagram(self._udp.recv(65536))
            except (OSError, ValueError):  # closed meanwhile, or Windows reporting a dead port
                break
            if opened and opened[1]:
                newest = opened[0]
            if not opened and time.monotonic() > deadline:
                break
        return decode(newest) if newest else None

    def close(self) -> None:
        with suppress(OSError):
            self._tcp.shutdown(socket.SHUT_RDWR)  # wakes a thread that waits for a reply
        self._sockets.close()
