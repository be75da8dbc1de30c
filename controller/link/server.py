"""The robot's end of the link, on its own thread. Only signed messages get past it."""

import asyncio
import logging
import socket
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from typing import Any, Protocol

from . import signing
from .address import format_address
from .messages import Pulse, Refusal, Stop, Telemetry, decode, encode
from .signing import LinkError, Signer

MAX_SESSIONS = 8
MAX_HANDSHAKES = 32
HANDSHAKE_TIMEOUT = 3.0  # s
WRITE_TIMEOUT = 30.0  # s for a client to take a reply
WATCH_TIME = 1.0  # s of telemetry after each pulse
REMEMBERED_STOPS = 64
DATAGRAMS_AT_ONCE = 512  # more than a socket holds, and few enough to leave TCP its turn
_PULSE = encode(Pulse(0, 0)).partition(b"Pulse")[0] + b"Pulse"  # how one begins

log = logging.getLogger(__name__)


class Robot(Protocol):
    """What the server calls, from its own thread."""

    def hear(self, session: str, pulse: Pulse) -> None: ...
    def stop(self, emergency: bool) -> None: ...
    async def answer(self, session: str, request: object) -> object: ...
    def leave(self, session: str) -> None: ...


@dataclass(eq=False)
class _Session:
    signer: Signer
    writer: asyncio.StreamWriter
    heard: float = field(default_factory=time.monotonic)
    watcher: Any = None  # where its last pulse came from
    stops: list[int] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.signer.session.hex()


class LinkServer:
    def __init__(self, address: tuple[str, int], key: bytes, request_gap: float) -> None:
        """Binds at once, and serves from `start`. A session's requests are `request_gap` apart."""
        self._key, self._request_gap = key, request_gap
        self._tcp, self._udp = _bind(address)
        self.address = format_address(*self._tcp.getsockname()[:2])
        self._sessions: dict[bytes, _Session] = {}
        self._handshakes: dict[asyncio.StreamWriter, str] = {}  # and each one's host
        self._loop = asyncio.new_event_loop()
        self._closing = asyncio.Event()
        self._thread = threading.Thread(target=self._run, name="link", daemon=True)

    def start(self, robot: Robot) -> None:
        self._robot = robot
        self._thread.start()

    def close(self) -> None:
        if self._thread.is_alive():
            self._loop.call_soon_threadsafe(self._closing.set)
            self._thread.join()
        for each in (self._loop, self._tcp, self._udp):
            each.close()

    def watchers(self) -> list[_Session]:
        recent = time.monotonic() - WATCH_TIME
        return [s for s in list(self._sessions.values()) if s.watcher and s.heard > recent]

    def broadcast(self, telemetry: Telemetry) -> None:
        """Never blocks. To be called by one thread only."""
        payload = encode(telemetry)
        for session in self.watchers():
            with suppress(OSError):
                self._udp.sendto(session.signer.seal_datagram(payload), session.watcher)

    def _run(self) -> None:
        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            runner.run(self._serve())

    async def _serve(self) -> None:
        self._loop.set_default_executor(ThreadPoolExecutor(1, "decoder"))
        self._loop.add_reader(self._udp, self._read_datagrams)
        server = await asyncio.start_server(self._connected, sock=self._tcp)
        await self._closing.wait()
        server.close()

    def _read_datagrams(self) -> None:
        """Of the pulses that have queued, only a session's newest is worth decoding."""
        pulses: dict[_Session, tuple[bytes, Any]] = {}
        with suppress(OSError):
            for _ in range(DATAGRAMS_AT_ONCE):
                datagram, sender = self._udp.recvfrom(signing.MAX_DATAGRAM)
                session = self._sessions.get(datagram[: signing.SESSION_ID_SIZE])
                if not session or not (opened := session.signer.open_datagram(datagram)):
                    continue
                payload, newest = opened
                if not payload.startswith(_PULSE):
                    self._take(session, payload, sender, newest)
                elif newest:
                    pulses[session] = payload, sender
        for session, (payload, sender) in pulses.items():
            self._take(session, payload, sender, newest=True)

    def _take(self, session: _Session, payload: bytes, sender: Any, newest: bool) -> None:
        with suppress(ValueError):
            match decode(payload):
                case Stop() as stop:
                    self._stop_once(session, stop)
                case Pulse() as pulse if newest:
                    session.heard, session.watcher = time.monotonic(), sender
                    self._robot.hear(session.name, pulse)

    def _stop_once(self, session: _Session, stop: Stop) -> None:
        if stop.serial not in session.stops:
            session.stops = [*session.stops[-REMEMBERED_STOPS:], stop.serial]
            self._robot.stop(stop.emergency)

    async def _connected(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            with suppress(OSError, EOFError, asyncio.CancelledError):
                signer = await self._shake_hands(reader, writer)
                await self._converse(_Session(signer, writer), reader)
        finally:
            writer.transport.abort()

    async def _shake_hands(
        self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
    ) -> Signer:
        self._handshakes[writer] = (writer.get_extra_info("peername") or ("",))[0]
        if len(self._handshakes) > MAX_HANDSHAKES:
            # The busiest host's oldest, so that strangers cannot keep out a teacher on a slow link.
            counts = Counter(self._handshakes.values())
            dropped = max(self._handshakes, key=lambda each: counts[self._handshakes[each]])
            del self._handshakes[dropped]
            dropped.transport.abort()
        try:
            writer.get_extra_info("socket").setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            writer.write(hello := signing.make_hello())
            async with asyncio.timeout(HANDSHAKE_TIMEOUT):
                their_hello = await reader.readexactly(signing.HELLO.size)
                signing.check_hello(their_hello)
                proof = await reader.readexactly(signing.TAG_SIZE)
        finally:
            self._handshakes.pop(writer, None)
        signer = Signer(self._key, hello, their_hello, robot=True)
        trusted = signer.trusts(proof)
        writer.write(signer.proof if trusted else bytes(signing.TAG_SIZE))
        if not trusted:
            raise signing.WrongKeyError
        return signer

    async def _converse(self, session: _Session, reader: asyncio.StreamReader) -> None:
        if len(self._sessions) >= MAX_SESSIONS:
            quietest = min(self._sessions.values(), key=lambda each: each.heard)
            self._sessions.pop(quietest.signer.session).writer.transport.abort()
        self._sessions[session.signer.session] = session
        try:
            while True:
                (size,) = signing.LENGTH.unpack(await reader.readexactly(signing.LENGTH.size))
                if size > signing.MAX_REQUEST:
                    raise LinkError("the request is too large")
                payload = session.signer.open_frame(await reader.readexactly(size))
                session.heard = time.monotonic()
                reply = await self._answer(session, payload)
                session.writer.write(session.signer.seal_frame(encode(reply)))
                async with asyncio.timeout(WRITE_TIMEOUT):
                    await session.writer.drain()
                await asyncio.sleep(self._request_gap)
        finally:
            self._sessions.pop(session.signer.session, None)
            self._robot.leave(session.name)

    async def _answer(self, session: _Session, payload: bytes) -> object:
        try:
            is_long = len(payload) > signing.MAX_DATAGRAM  # so pulses must be heard meanwhile
            request = await asyncio.to_thread(decode, payload) if is_long else decode(payload)
            if isinstance(request, Stop):
                self._stop_once(session, request)
            return await self._robot.answer(session.name, request)
        except (ValueError, OSError) as error:
            return Refusal(str(error))
        except Exception as error:
            log.exception("a request failed")
            return Refusal(f"the robot had an internal error: {error!r}")


def _bind(address: tuple[str, int]) -> tuple[socket.socket, socket.socket]:
    """TCP and UDP on one port. With port 0, the free TCP port may be taken for UDP: try again."""
    family = socket.AF_INET6 if ":" in address[0] else socket.AF_INET
    reason = None
    for _ in range(1 if address[1] else 10):
        with ExitStack() as sockets:
            try:
                tcp = sockets.enter_context(socket.create_server(address, family=family))
                udp = sockets.enter_context(socket.socket(family, socket.SOCK_DGRAM))
                udp.bind(tcp.getsockname())
            except OSError as error:
                reason = error.strerror
                continue
            udp.setblocking(False)
            sockets.pop_all()
            return tcp, udp
    raise OSError(f"cannot listen on {format_address(*address)}: {reason}")
