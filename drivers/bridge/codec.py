"""The bridge protocol's envelopes and channel declarations. No I/O."""

import hmac
import re
import zlib
from dataclasses import MISSING, asdict, astuple, fields
from math import inf, isfinite, tau
from typing import Any, TypeVar

import msgpack

from ..interface import Actuator, Body, Laser, Sensor

VERSION = 1
LIFETIME_MS = 200  # of a command
MAX_MESSAGE = 32_768  # bytes
MAX_CHANNELS, MAX_VALUES = 64, 2048
SIGNATURE = 16  # bytes of HMAC-SHA256
END, ESCAPE = b"\xc0", b"\xdb"  # SLIP, RFC 1055

Message = dict[str, Any]
Channel = TypeVar("Channel", Sensor, Actuator)
Record = TypeVar("Record", Sensor, Actuator, Laser)


class Envelope:
    """Messages to bytes and back. `garbled` says whether the last `unwrap` rejected anything.

    A message is signed if there is a key. On a serial line it then gets a CRC and a SLIP frame.
    """

    def __init__(self, serial: bool, key: bytes | None = None) -> None:
        self._serial, self._key = serial, key
        self._rest = b""
        self.garbled = False

    def wrap(self, message: Message) -> bytes:
        data: bytes = msgpack.packb(message)  # type: ignore[assignment]
        if self._key:
            data += _signature(self._key, data)
        if not self._serial:
            return data
        data += _crc(data)
        return END + data.replace(ESCAPE, b"\xdb\xdd").replace(END, b"\xdb\xdc") + END

    def unwrap(self, pieces: list[bytes]) -> list[Message]:
        if self._serial:
            *frames, rest = (self._rest + b"".join(pieces)).split(END)
            self._rest = rest[-2 * MAX_MESSAGE :]
            pieces = [frame for frame in frames if frame]
        messages = [message for piece in pieces if (message := self._open(piece))]
        self.garbled = len(messages) < len(pieces)
        return messages

    def _open(self, data: bytes) -> Message | None:
        if self._serial:
            data = data.replace(b"\xdb\xdc", END).replace(b"\xdb\xdd", ESCAPE)
            data, check = data[:-4], data[-4:]
            if check != _crc(data):
                return None
        if self._key:
            data, check = data[:-SIGNATURE], data[-SIGNATURE:]
            if not hmac.compare_digest(check, _signature(self._key, data)):
                return None
        try:
            message = msgpack.unpackb(data) if len(data) <= MAX_MESSAGE else None
        except ValueError:
            return None
        return message if isinstance(message, dict) and "type" in message else None


def _crc(data: bytes) -> bytes:
    return zlib.crc32(data).to_bytes(4)


def _signature(key: bytes, data: bytes) -> bytes:
    return hmac.digest(key, data, "sha256")[:SIGNATURE]


def encode_body(body: Body) -> Message:
    return asdict(body)


def decode_body(message: Message) -> Body:
    """The channels that a `body` message declares; ValueError says what is wrong with them."""
    if message.get("version") != VERSION:
        raise ValueError(f"it must speak version {VERSION}, not {message.get('version')!r:.20}")
    sensors = _channels(Sensor, message.get("sensors"))
    actuators = _channels(Actuator, message.get("actuators", []))
    body = Body(_name(message.get("name")), sensors, actuators)
    for sensor in sensors:
        if not (0 < sensor.period <= 60 and sensor.size > 0 and sensor.low < sensor.high):
            raise ValueError(f"{sensor.name} needs a period up to 60 s, a size and low < high")
        if sensor.name == "pose" and sensor.size != 3:
            raise ValueError("pose must have size 3: x, y and heading")
        _check_laser(sensor)
    if not 0 < body.width <= MAX_VALUES:
        raise ValueError(f"its sensors must hold 1 to {MAX_VALUES} numbers in all")
    for each in actuators:
        if not (0 < each.high - each.low < inf and 0 < each.max_change < inf):
            raise ValueError(f"{each.name} needs finite low < high and a positive max_change")
        if each.kind not in ("rate", "position", "discrete"):
            raise ValueError(f"the kind of {each.name} must be rate, position or discrete")
        if each.kind == "rate" and not each.low <= 0 <= each.high:
            raise ValueError(f"{each.name} is a rate, so its range must include 0")
        if each.kind == "position" and each.name not in body.slots:
            raise ValueError(f"{each.name} is a position, so it needs a sensor of that name")
    return body


def _check_laser(sensor: Sensor) -> None:
    laser = sensor.laser
    if laser is None:
        if sensor.name == "laser":  # it would silently have no stop zone
            raise ValueError("sensor laser lacks the key laser, which says where its beams point")
        return
    if not (sensor.unit == "m" and sensor.gaps):
        raise ValueError(f"{sensor.name} is a laser, so it needs the unit m, and gaps")
    if not (all(map(isfinite, astuple(laser))) and 0 < laser.radius < laser.reach):
        raise ValueError(f"the laser of {sensor.name} needs finite numbers and 0 < radius < reach")
    if not (laser.step and max(abs(laser.first), abs(laser.step) * (sensor.size - 1)) < 2 * tau):
        raise ValueError(f"the laser of {sensor.name} needs a first angle and a step, in radians")


def _name(name: object) -> str:
    if not (isinstance(name, str) and re.fullmatch(r"[A-Za-z][\w-]{0,39}", name, re.ASCII)):
        raise ValueError(f"{name!r:.50} is not a name of up to 40 letters, digits, _ and -")
    return name


def _channels(kind: type[Channel], entries: object) -> tuple[Channel, ...]:
    what = kind.__name__.lower()
    if not (isinstance(entries, list) and all(isinstance(entry, dict) for entry in entries)):
        raise ValueError(f"its {what}s must be a list of maps")
    if len(entries) > MAX_CHANNELS or len({_name(e.get("name")) for e in entries}) < len(entries):
        raise ValueError(f"it may have up to {MAX_CHANNELS} {what}s, each with its own name")
    return tuple(_record(kind, entry, f"{what} {entry['name']}") for entry in entries)


def _record(kind: type[Record], entry: Message, what: str) -> Record:
    known = {field.name: field for field in fields(kind)}
    accepted: dict[object, tuple[type, ...]] = {
        float: (int, float),
        int: (int,),
        bool: (bool,),
        Laser | None: (dict, type(None)),
    }
    for key in entry.keys() - known.keys():
        raise ValueError(f"{what} has an unknown key, {key!r:.50}")
    for key, field in known.items():
        if key not in entry and field.default is MISSING:
            raise ValueError(f"{what} lacks {key}")
        if key in entry and type(entry[key]) not in accepted.get(field.type, (str,)):
            raise ValueError(f"{key} of {what} has the wrong type")
    if entry.get("laser") is not None:
        entry = entry | {"laser": _record(Laser, entry["laser"], f"the laser of {what}")}
    return kind(**entry)
