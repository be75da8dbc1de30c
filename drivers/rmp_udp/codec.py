"""The CCU firmware's commands and replies. No I/O."""

from math import isfinite
from struct import Struct, pack, unpack
from typing import NamedTuple

from ..ground import clip

PORT = 8080
MOTION, CONFIGURE = 0x500, 0x501
SET_OPTIONS, SET_FIRST_BITMAP, REPLY_WITH_SETTINGS, SET_MODE = 12, 17, 30, 32
REQUEST_STANDBY, REQUEST_TRACTOR = 4, 5
STANDBY, TRACTOR, BALANCE_OR_DISABLED = 3, 4, 5
LINEAR_YAW, ACCELERATION_INPUT = 0b01, 0b10  # option bits
KILL_SWITCH, DECEL_SWITCH, CRITICAL = 0x40, 0x800, 0xFFFFF000
V3_REPLY_SIZE = 532

# Item number and format of each field of `Feedback`, in the order they come.
ITEMS = {0: "I", 8: "f", 9: "I", 10: "I", 11: "f", 27: "f", 28: "f", 33: "f", 34: "f", 37: "f"}
ITEMS |= {76: "f", 81: "f", 85: "f"}
# With the mandatory items 0 to 12 these make a reply longer than the settings, so never alike.
NEEDED = sum(1 << item for item in {*range(13), *ITEMS})
SETTINGS = Struct(">11f9I4x")


class Settings(NamedTuple):
    speed_limit: float
    acceleration_limit: float
    turn_limit: float
    options: int
    bitmaps: tuple[int, ...]


class Feedback(NamedTuple):
    faults: int
    uptime: float
    state: int
    fault_response: int
    battery_percent: float
    speed: float
    turn_right: float
    right_wheel: float
    left_wheel: float
    forward: float
    speed_limit: float
    turn_limit: float
    track: float


def _crc_of_byte(value: int) -> int:
    for _ in range(8):
        value = value >> 1 ^ (0xA001 if value & 1 else 0)
    return value


_CRC_TABLE = [_crc_of_byte(value) for value in range(256)]


def crc(data: bytes) -> bytes:
    """CRC-16/ARC, high byte first."""
    value, table = 0, _CRC_TABLE
    for byte in data:
        value = value >> 8 ^ table[(value ^ byte) & 0xFF]
    return value.to_bytes(2)


def seal(data: bytes) -> bytes:
    return data + crc(data)


def intact(message: bytes) -> bool:
    return crc(message[:-2]) == message[-2:]


def is_whole_reply(reply: bytes) -> bool:
    """Replies are whole words. Zeros pass the CRC, and a healthy base's reply begins with many."""
    return len(reply) % 4 == 0 and any(reply) and intact(reply)


def encode_motion(forward: float, left: float) -> bytes:
    """Each as a share of the base's stored limit. On the wire, turning right is positive."""
    return seal(pack(">Hff", MOTION, clip(forward, -1, 1), 0.0 - clip(left, -1, 1)))


def encode_setting(code: int, value: int) -> bytes:
    return seal(pack(">HII", CONFIGURE, code, value))


V3_POLL = seal(pack(">HII", 0x1803, 0, 0))


def decode_settings(reply: bytes) -> Settings | None:
    if len(reply) != SETTINGS.size or not intact(reply):
        return None
    values = SETTINGS.unpack(reply)
    limits = values[0], min(values[1:3]), values[5]
    if not all(0 < limit < 100 for limit in limits):
        return None
    return Settings(*limits, values[11], values[16:])


def split_bitmaps(items: int) -> tuple[int, ...]:
    return unpack("<4I", items.to_bytes(16, "little"))


def selected_items(bitmaps: tuple[int, ...]) -> list[int]:
    return [item for item in range(128) if bitmaps[item // 32] >> item % 32 & 1]


def feedback_layout(bitmaps: tuple[int, ...]) -> Struct:
    """Picks `ITEMS` out of a reply that holds the items these bitmaps select."""
    return Struct(f">{''.join(ITEMS.get(item, '4x') for item in selected_items(bitmaps))}4x")


def decode_feedback(reply: bytes, layout: Struct) -> Feedback | None:
    if len(reply) != layout.size or not intact(reply):
        return None
    feedback = Feedback(*layout.unpack(reply))
    return feedback if isfinite(sum(feedback)) and min(feedback[-3:]) > 0 else None
