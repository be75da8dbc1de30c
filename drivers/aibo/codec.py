"""TekkotsuMon's commands, state text and region frames. No I/O."""

import re
import struct
from collections.abc import Sequence
from math import isfinite
from typing import NamedTuple

from ..ground import clip
from ..interface import Actuator
from .body import HEAD, WALK

PORTS = (10020, 10053, 10050, 10052, 10012, 10013)  # menu, e-stop, walk, head, state, regions
FREEZE, RELEASE, QUERY = b"stop\n", b"start\n", b"refresh\n"
HELLO, REFRESH = b"!hello\n", b"!refresh\n"
SUBSCRIBE, START_SENSORS = b"connection request", b"startSensors\n"
WALK_SERVICE, HEAD_SERVICE = "Walk Remote Control", "Head Remote Control"
STATE_SERVICE, REGION_SERVICE = "Seg Cam Server", "Region Cam Server"
SERVICES = WALK_SERVICE, HEAD_SERVICE, STATE_SERVICE, REGION_SERVICE
EDITOR = '!root "File Access" "Posture Editor"'
LEGS = [f"{leg}:{j}" for leg in ("LFr", "RFr", "LBk", "RBk") for j in ("rotor", "elvtr", "knee")]
NECK = ["NECK:tilt", "NECK:pan", "NECK:nod"]
POSED_JOINTS = ["TAIL:tilt", "TAIL:pan", "MOUTH"]
COLOURS = {"yellow": 3, "orange": 4, "pink": 5}
REGIONS_OVER_UDP = b"!set vision.regioncam.transport=UDP\n"
NO_WALK_RAMP = b"!set motion.inf_walk_accel=true\n"  # or a stop takes 2 s; we ramp it ourselves

COMMAND = struct.Struct("<cf")
REGION = struct.Struct("<5i2f2i")
_STATE = re.compile(
    rb"#POS\ncondensed ERS-7\nmeta-info = (\d{1,10}) \d+\noutputs = (?:\S+ ){12}((?:\S+ ){6}).*\n"
    rb"buttons = (.*)\nsensors = (.*)\npidduties = .*\n#END\n"
)


class State(NamedTuple):
    time: float  # s since boot
    joints: list[float]  # neck, tail and mouth
    chest: float  # m
    battery: float
    head_button: bool


class Regions(NamedTuple):
    time: float
    width: int
    height: int
    largest: dict[int, tuple[float, float, int]]  # by colour: x, y and area in pixels


def text(value: str) -> bytes:
    return struct.pack("<I", len(value)) + value.encode() + b"\0"


IMAGE, LAYER, REGION_BODY = text("TekkotsuImage"), text("FbkImage"), text("RegionImage")
HEADER = struct.Struct(f"<{len(IMAGE)}s6I{len(LAYER)}s4I{len(REGION_BODY)}sI")


def select(service: str) -> bytes:
    """Starts a service; with `#` before its name, stops it."""
    return f'!select "{service}"\n'.encode()


def release_joint(joint: str) -> bytes:
    return f"{EDITOR} Weights {joint} 0\n".encode()


def encode_setup() -> bytes:
    """To be sent while frozen. It ends by asking for a hello, which shows that all was done."""
    # A stream stays with its first client unless restarted, and a torn command in its buffer.
    restarts = [select(f"#{name}") + select(name) for name in SERVICES]
    releases = map(release_joint, LEGS + NECK)
    start = b"!reset\n", NO_WALK_RAMP, REGIONS_OVER_UDP, b"!set vision.segcam.skip=2\n"
    return b"".join((*start, *restarts, select("Posture Editor"), *releases, HELLO))


def encode_posture(angles: dict[str, float]) -> bytes:
    return "".join(f"{EDITOR} {j} {angle:.3g}\n" for j, angle in angles.items()).encode() + REFRESH


def encode_walk(values: Sequence[float]) -> bytes:
    """Always all three axes: one alone would revive the robot's stored values of the others."""
    return _encode_axes((b"f", b"s", b"r"), values, WALK)


def encode_head(angles: Sequence[float]) -> bytes:
    return _encode_axes((b"t", b"p", b"r"), angles, HEAD)


def _encode_axes(
    letters: Sequence[bytes], values: Sequence[float], axes: Sequence[Actuator]
) -> bytes:
    data = b""
    for letter, value, axis in zip(letters, values, axes, strict=True):
        value = clip(value, axis.low, axis.high)
        data += COMMAND.pack(letter, value / (axis.high if value > 0 else -axis.low))
    return data


def decode_states(datagram: bytes) -> list[State]:
    """A busy robot appends state to a camera frame, so it may lie anywhere in the datagram."""
    states = []
    for time, outputs, buttons, sensors in _STATE.findall(datagram):
        try:
            joints, readings = list(map(float, outputs.split())), sensors.split()
            chest, battery = float(readings[2]) / 1000, float(readings[6])
            pressed = float(buttons.split()[5]) > 0
        except (ValueError, IndexError):
            continue
        if isfinite(sum(joints) + chest + battery):
            states.append(State(int(time) / 1000, joints, chest, battery, pressed))
    return states


def decode_regions(datagram: bytes) -> Regions | None:
    largest = {}
    try:
        image, _, _, width, height, time, *_, body, colours = HEADER.unpack_from(datagram)
        if (image, body) != (IMAGE, REGION_BODY):
            return None
        at = HEADER.size
        for colour in range(colours):
            (count,) = struct.unpack_from("<I", datagram, at)
            start, at = at + 4, at + 4 + count * REGION.size + 12
            if at > len(datagram):
                return None
            if count:  # they are sorted before they are merged, so the first may not be the largest
                regions = REGION.iter_unpack(datagram[start : at - 12])
                x, y, area = max(regions, key=lambda region: region[7])[5:8]
                if not (
                    0 <= x <= width - 1 and 0 <= y <= height - 1 and 0 < area <= width * height
                ):
                    return None
                largest[colour] = x, y, area
    except struct.error:
        return None
    return Regions(time / 1000, width, height, largest)
