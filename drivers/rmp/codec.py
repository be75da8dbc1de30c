"""The classic RMP's 18-byte frames. No I/O."""

from dataclasses import dataclass
from math import degrees, tau
from struct import Struct

from ..ground import clip

BAUD = 460_800
SYNC, SIZE = b"\xf0\x55", 18
CHANNEL_A = 0xAA
COMMAND = 0x413
SPEEDS, POSITION, MODE, ECHO, UNIT = 0x402, 0x404, 0x406, 0x407, 0x680
SPEED_SCALE, ACCELERATION_SCALE, TURN_SCALE, GAIN_SCHEDULE = 10, 11, 12, 13
FULL_SCALE = 16
GAINS = ("light", "tall", "heavy")
MAX_SPEED_COUNTS, MAX_TURN_COUNTS = 1176, 1024
CORNERING_COUNTS = 518  # above this speed the turn word sets sideways acceleration instead
DEFAULT_TURN_SCALE = 325.9  # counts per rad/s; other drivers use 333.3 and 446.9
YAW_RATE_COUNTS = -degrees(7.8)  # per rad/s to the left
CLOCK_TICK = 0.01  # s
MOTORS_ENABLED = 0x0080

_BASE_FAULTS = (
    (0x0005, "safety shutdown"),
    (0x0008, "disabled"),
    (0x0020, "limited to a standstill"),
    (0x0040, "integrity fault"),
    (0x0400, "battery empty"),
    (0x2000, "motor feedback fault"),
)
_SIDE_FAULTS = (
    "pitch limit",
    "emergency stop open",
    "position error",
    "overspeed",
    "battery empty",
    "battery temperature",
    "roll limit",
    "low bus voltage",
)
_COMMAND = Struct(">2s4xHxhhHH")
WORDS = Struct(">4H")

Words = tuple[int, ...]


@dataclass(frozen=True)
class Model:
    """Counts per unit."""

    per_speed: float
    per_metre: float
    per_radian: float
    top_speed: float  # m/s


_SMALL = Model(401, 40181, 117031 / tau, 2.9)
MODELS = {"50": _SMALL, "100": _SMALL, "200": Model(332, 33215, 112644 / tau, 3.5)}


def checksum(frame: bytes) -> int:
    total = sum(frame)
    total = (total & 0xFF) + (total >> 8)
    return -((total & 0xFF) + (total >> 8)) & 0xFF


def encode_command(speed: int, turn: int, setting: int = 0, value: int = 0) -> bytes:
    """A frame with a setting is a motion command too."""
    speed = int(clip(speed, -MAX_SPEED_COUNTS, MAX_SPEED_COUNTS))
    turn = int(clip(turn, -MAX_TURN_COUNTS, MAX_TURN_COUNTS))
    frame = _COMMAND.pack(SYNC, COMMAND, speed, turn, setting, value)
    return frame + bytes([checksum(frame)])


def cornering(speed_counts: int) -> float:
    """How many times more turn counts a turn rate takes at this speed than at rest."""
    return max(1.0, abs(speed_counts) / CORNERING_COUNTS)


def signed(value: int, bits: int = 16) -> int:
    """Also the shortest way between two counters that wrap, given their difference."""
    half = 1 << (bits - 1)
    return (value + half) % (2 * half) - half


def counters(words: Words) -> tuple[int, int]:
    """Two 32-bit values, each low word first."""
    return words[0] | words[1] << 16, words[2] | words[3] << 16


def battery_volts(words: Words) -> float:
    return words[3] / 4


def unit_faults(words: Words) -> list[str]:
    _, flags, sides, _ = words
    names = [name for mask, name in _BASE_FAULTS if flags & mask]
    names += [name for bit, name in enumerate(_SIDE_FAULTS) if (sides | sides >> 8) >> bit & 1]
    return names or ([] if flags & MOTORS_ENABLED else ["motors off"])


def decode_status(frame: bytes) -> tuple[int, Words]:
    """A frame's id, which is 0 on the channel to be ignored, and its unsigned words."""
    identifier = frame[4] << 3 | frame[5] >> 5 if frame[2] == CHANNEL_A else 0
    return identifier, WORDS.unpack_from(frame, 9)


class Framer:
    """Finds whole frames in a stream. `garbled` says whether the last feed skipped anything."""

    def __init__(self) -> None:
        self._rest = b""
        self.garbled = False

    def feed(self, data: bytes) -> list[bytes]:
        data = self._rest + data
        frames, at, last = [], 0, len(data) - SIZE
        while 0 <= (start := data.find(SYNC, at)) <= last:
            frame = data[start : start + SIZE]
            if checksum(frame[:-1]) == frame[-1]:
                frames.append(frame)
                at = start + SIZE
            else:
                at = start + 1
        self._rest = data[max(at, last + 1) :]
        self.garbled = len(frames) * SIZE + len(self._rest) < len(data)
        return frames
