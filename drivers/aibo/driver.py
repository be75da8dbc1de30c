"""Drives an ERS-7: commands over TCP, state and vision over UDP."""

from collections.abc import Iterator
from math import inf

from ..base_clock import BaseClock, Frame
from ..ground import clip
from ..real import GARBLED, RealDriver
from ..wire import Wire, resolve, tcp_wire, udp_wire
from . import codec
from .body import BODY, STATE_SENSORS, UNSEEN, blob

STOP = codec.encode_walk((0.0, 0.0, 0.0))
GIVE_UP = 1.5  # s without state, after which every connection is made anew
SETUP_TIMEOUT = 3.0  # s
RETRY = 0.5  # s between connections, and between requests for a stream
RELEASE_TIME = 1.0  # s for the robot to confirm that its e-stop is off
POSTURE_GAP = 0.25  # s; each posture restarts a slow move and draws 3 KB of menu
POSTURE_STEP = 0.02  # rad


class Aibo(RealDriver):
    """The robot stays frozen by its own e-stop until the first command."""

    def __init__(self, address: str, ball: str = "pink", ports: list[int] | None = None) -> None:
        if ball not in ("pink", "orange"):
            raise ValueError(f"ball must be pink or orange, not {ball!r}")
        numbers = ports or codec.PORTS
        if ":" in address or len(numbers) != 6 or not all(0 < port < 65536 for port in numbers):
            raise ValueError(
                "an Aibo is aibo:HOST; if its ports were moved, list all six in ?ports="
            )
        host, _ = resolve(address, numbers[0])
        self._commands = [tcp_wire((host, port)) for port in numbers[:4]]
        self._streams = [udp_wire((host, port)) for port in numbers[4:]]
        self._menu, self._estop, walk, self._head = self._commands
        super().__init__(walk, STOP, f"no Aibo running Tekkotsu 4.0 answers at {host}")
        self._declare(BODY)
        self._colours = codec.COLOURS[ball], codec.COLOURS["yellow"]
        self._camera_clock = BaseClock()
        self._frozen_by_hand = False
        self._freeze_is_ours = True  # or the robot's own, since it boots frozen
        self._reset(-inf)

    def _reset(self, now: float) -> None:
        """Drop every connection; the handshake starts again after a pause."""
        self._wire.write(STOP)
        self._disconnect()
        self._handshake: Iterator[None] | None = self._set_up()
        self._began = self._now = now
        self._replies = self._estop_replies = b""
        self._waiting: list[Wire] = []
        self._frozen: bool | None = None
        self._released: float | None = None
        self._posture, self._posed = [inf] * 3, inf

    def _start_over(self) -> None:
        """A short silence is only Wi-Fi, and a reboot shows as broken connections."""

    def _rebooted(self, now: float) -> None:
        super()._rebooted(now)
        if self._handshake and self._clock.step < 0:  # and not merely late
            self._frozen_by_hand, self._freeze_is_ours = False, True

    def _connect(self) -> None:
        """Left to the handshake."""

    def _disconnect(self) -> None:
        for wire in self._commands + self._streams:
            wire.close("connecting" if wire.handle else wire.error)

    def _reconnect(self, now: float) -> None:
        self._now = now
        if self._handshake is None:
            if self._heard > -inf:
                self._began = self._heard
            broken = any(wire.handle is None for wire in self._commands + self._streams)
            if broken or now - self._began > GIVE_UP:
                self._reset(now)
        elif self._began > -inf and abs(now - self._began) > RETRY + SETUP_TIMEOUT:
            self._reset(now)
        else:
            try:
                next(self._handshake)
            except OSError as error:
                self._reset(now)
                self._wire.error = error.strerror or str(error)

    def _set_up(self) -> Iterator[None]:
        """Each `yield` waits a tick."""
        while abs(self._now - self._began) < RETRY:
            yield
        self._began = self._now - RETRY
        # Ask before freezing it, or a double tap made while we were away would pass for ours.
        yield from self._call(self._estop, codec.QUERY)
        while self._frozen is None:
            yield
        if not self._frozen:
            self._freeze_is_ours = True
            self._estop.write(codec.FREEZE)
        while not self._frozen:
            yield
        yield from self._call(self._menu, codec.encode_setup())
        while b"hello\n" not in self._replies:
            yield
        yield from self._call(self._wire, STOP)
        yield from self._call(self._head, b"")
        self._camera_clock.forget()
        for stream in self._streams:
            stream.open()
        # Ask no more than we must: the robot never frees the room that a request takes.
        self._waiting = list(self._streams)
        while self._waiting:
            for stream in self._waiting:
                stream.write(codec.SUBSCRIBE)
            asked = self._now
            while self._waiting and self._now - asked < RETRY:
                yield
        while True:  # the first good state ends the handshake
            self._streams[0].write(codec.START_SENSORS)
            asked = self._now
            while self._now - asked < RETRY:
                yield

    def _call(self, wire: Wire, greeting: bytes) -> Iterator[None]:
        wire.reconnect(self._now)
        while not wire.write(greeting):
            yield
            wire.reconnect(self._now)

    def _receive(self, now: float) -> None:
        if replies := self._menu.read():
            self._replies = self._replies[-8:] + b"".join(replies)
        if replies := self._estop.read():
            *lines, rest = (self._estop_replies + b"".join(replies)).split(b"\n")
            self._estop_replies = rest[-8:]
            for line in lines:
                self._hear_estop(line == b"on")
        for stream, take in zip(self._streams, (self._take_state, self._take_regions), strict=True):
            for datagram in stream.read():
                if stream in self._waiting:
                    self._waiting.remove(stream)
                take(datagram, now)

    def _hear_estop(self, frozen: bool) -> None:
        # Only a person may undo a person's stop.
        self._freeze_is_ours &= frozen
        self._frozen, self._frozen_by_hand = frozen, frozen and not self._freeze_is_ours

    def _take_state(self, datagram: bytes, now: float) -> None:
        states = codec.decode_states(datagram)
        if not states and not datagram.startswith(codec.IMAGE):
            self._note(GARBLED, now)
        for state in states:
            if self._accept(state.time, now):
                self._reading.values[:STATE_SENSORS] = *state.joints, state.chest
                self._reading.stamps[:STATE_SENSORS] = [now] * STATE_SENSORS
                self._reading.battery = clip(state.battery, 0.0, 1.0)
                self._reading.button = state.head_button
                if not self._waiting:
                    self._handshake = None

    def _take_regions(self, datagram: bytes, now: float) -> None:
        frame = codec.decode_regions(datagram)
        if frame and self._camera_clock.judge(frame.time, now) is Frame.FRESH:
            ball, goal = (
                blob(*frame.largest[colour], frame.width, frame.height)
                if colour in frame.largest
                else UNSEEN
                for colour in self._colours
            )
            self._reading.values[STATE_SENSORS:] = *ball, *goal
            self._reading.stamps[STATE_SENSORS:] = now, now

    def _first_tick(self, now: float, opened: float) -> None:
        super()._first_tick(now, opened)
        if self._heard == -inf:
            self._began = now
            self._camera_clock.forget()
            for stream in self._streams:
                stream.read()

    def _base_fault(self, now: float) -> str | None:
        if self._handshake:
            return "the Aibo is being set up"
        refused = (
            self._frozen and self._released is not None and now - self._released > RELEASE_TIME
        )
        if self._frozen_by_hand or refused:
            return "the Aibo's emergency stop is on; double-tap its back to release it"
        return None

    def _send(self, values: list[float] | None, now: float) -> None:
        self._wire.write(codec.encode_walk(values[:3]) if values else STOP)
        if not values or self._handshake:
            return
        if self._released is None:
            self._released, self._freeze_is_ours = now, False
            self._estop.write(codec.RELEASE)
        self._head.write(codec.encode_head(values[3:6]))
        posture = values[6:]
        change = max(abs(new - old) for new, old in zip(posture, self._posture, strict=True))
        if self._frozen:  # it would lose the posture
            self._posture = [inf] * 3
        elif change > POSTURE_STEP and abs(now - self._posed) >= POSTURE_GAP:
            self._posture, self._posed = posture, now
            self._menu.write(
                codec.encode_posture(dict(zip(codec.POSED_JOINTS, posture, strict=True)))
            )
