"""A classic RMP on a pseudo-terminal."""

from urllib.parse import quote

from ..emulator import Emulator
from ..emulator_ports import PtyPort
from ..sim.plane import WHEEL_GAP, Plane
from . import codec

COMMAND_TIMEOUT = 0.4  # s
SHUTDOWN, SET_MODE = 0x412, 16
TRACTOR, BALANCE = 1, 2


def encode_status(identifier: int, *values: float, channel: int = codec.CHANNEL_A) -> bytes:
    header = bytes([channel, 0, identifier >> 3, identifier << 5 & 0xFF, 0, 0, 0])
    words = [round(value) & 0xFFFF for value in (*values, 0, 0, 0)[:4]]
    frame = codec.SYNC + header + codec.WORDS.pack(*words)
    return frame + bytes([codec.checksum(frame)])


class RmpEmulator(Emulator):
    """Its counters start just short of wrapping, and with scales that another program halved.

    Tests may set `mode` (the buttons), `flags` and `side_flags`, `volts` and `deaf` (a base
    switched on before its host), and read `fallen`.
    """

    def __init__(
        self,
        world: Plane | None = None,
        model: str = "200",
        turn_scale: float = codec.DEFAULT_TURN_SCALE,
        mode: int = BALANCE,
    ) -> None:
        self.world = world or Plane()
        self.mode, self.flags, self.side_flags = mode, codec.MOTORS_ENABLED, 0
        self.volts, self.deaf, self.fallen = 76.0, False, False
        self._model, self._turn_scale = codec.MODELS[model], turn_scale
        self._port = PtyPort()
        self.spec = f"rmp:{quote(str(self._port.path))}?model={model}"
        super().__init__(self._port)
        self.counter_offsets = [2**31 - 5000, -5000]

    @property
    def moving(self) -> bool:
        return any(self._command)

    def _power_on(self) -> None:
        self._framer = codec.Framer()
        self._command, self._commanded = (0, 0), self.now
        self._scales = {codec.SPEED_SCALE: 8, codec.TURN_SCALE: 8}
        self._due = 0.0
        self.counter_offsets = [0, 0]
        self.counter_offsets = [-count for count in self._counters()]

    def _coast(self, dt: float) -> None:
        self.world.advance(0.0, 0.0, dt)

    def _serve(self, dt: float) -> None:
        for frame in self._framer.feed(b"".join(self._port.read())):
            self._obey(int.from_bytes(frame[6:8]), *codec.WORDS.unpack_from(frame, 9))
        speed, turn = self._command
        expired = self.now - self._commanded > COMMAND_TIMEOUT
        if expired or self.mode not in (TRACTOR, BALANCE) or self.side_flags:
            speed = turn = 0
        turn *= self._scales[codec.TURN_SCALE] / codec.FULL_SCALE / codec.cornering(speed)
        speed *= self._scales[codec.SPEED_SCALE] / codec.FULL_SCALE
        self._due += dt
        while self._due >= codec.CLOCK_TICK:
            self._due -= codec.CLOCK_TICK
            self.world.advance(
                speed / self._model.per_speed, turn / self._turn_scale, codec.CLOCK_TICK
            )
            self._emit(self._port, self._status())

    def _obey(self, identifier: int, speed: int, turn: int, setting: int, value: int) -> None:
        if identifier == SHUTDOWN or (identifier == codec.COMMAND and setting == SET_MODE):
            mode = 0 if identifier == SHUTDOWN else value
            self.fallen |= self.mode == BALANCE and mode != BALANCE
            self.mode = mode
        if identifier == codec.COMMAND and not self.deaf:
            self._command, self._commanded = (codec.signed(speed), codec.signed(turn)), self.now
            self._scales[setting] = value

    def _counters(self) -> tuple[int, int]:
        return (
            round(self.world.rolled * self._model.per_metre) + self.counter_offsets[0],
            round(self.world.turned * self._model.per_radian) + self.counter_offsets[1],
        )

    def _status(self) -> bytes:
        world, per_speed = self.world, self._model.per_speed
        forward, turn = self._counters()
        spin = round(world.turned * WHEEL_GAP / 2 * self._model.per_metre)
        left, right = forward - spin, forward + spin
        swing = world.turn * WHEEL_GAP / 2
        wheels = (world.speed - swing) * per_speed, (world.speed + swing) * per_speed
        ticks = (self.uptime - self._due) / codec.CLOCK_TICK + 0.25  # clear of rounding ties
        return b"".join(
            (
                encode_status(0x400, 0),
                encode_status(0x401, 0),
                encode_status(codec.SPEEDS, *wheels, world.turn * codec.YAW_RATE_COUNTS, ticks),
                encode_status(0x403, left, left >> 16, right, right >> 16),
                encode_status(codec.POSITION, 1, 2, 3, 4, channel=0xBB),
                encode_status(codec.POSITION, forward, forward >> 16, turn, turn >> 16),
                encode_status(0x405, 0),
                encode_status(codec.MODE, self.mode, 0, 560, self.volts * 4),
                encode_status(codec.ECHO, *self._command),
                encode_status(codec.UNIT, self.mode, self.flags, self.side_flags),
            )
        )
