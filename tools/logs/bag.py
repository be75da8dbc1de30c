"""The commands, odometry and scans of a ROS 1 or ROS 2 bag. Needs the `bags` extra."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from rosbags.highlevel import AnyReader
from rosbags.typesys import Stores, get_typestore

from ...drivers.interface import Vector
from ..progress import progress_bar
from .mount import find_mount
from .topics import COMMANDS, LASER, ODOMETRY, choose_topics

MAX_VALUES = 250_000_000  # in the messages that are read, and again in the ticks made of them
MAX_BEAMS = 10_000
MAX_TRANSFORMS = 5000  # messages in which a laser's mount must appear


class Scan(NamedTuple):
    """In the laser's own frame."""

    first: float
    step: float
    beams: int  # that its angles promise; `ranges` may be short of it
    reach: float
    ranges: np.ndarray  # NaN for no return


@dataclass(frozen=True)
class Stream:
    """`times` are seconds by the recorder's clock. A Twist has no other, and it is when a robot
    would have known a message, whatever clock made its stamp."""

    topic: str
    times: Vector
    values: list[Any]


@dataclass(frozen=True)
class Bag:
    # commands: speed, turn, sideways speed; odometry: speed, turn, x, y, heading; laser: `Scan`
    streams: dict[str, Stream]
    mount: Vector | None
    unused: list[str]  # topics


def read_bag(path: Path, observe: str | None, act: str | None) -> Bag:
    try:
        # ROS 2 bags before Iron hold no definitions. These four messages are the same in all.
        usual_types = get_typestore(Stores.ROS2_HUMBLE)
        with AnyReader(_parts(path), default_typestore=usual_types) as reader:
            return _read(reader, choose_topics(reader.connections, observe, act))
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None
    except Exception as error:  # each storage and compression library has its own
        reason = str(error)[:200] or type(error).__name__
        raise ValueError(f"{path} cannot be read as a bag: {reason}") from None


def _parts(path: Path) -> list[Path]:
    if path.name == "metadata.yaml" or path.suffix == ".zstd":
        return [path.parent]
    if path.is_dir() and not (path / "metadata.yaml").exists():  # the recorder was killed
        if parts := sorted(each for each in path.iterdir() if each.suffix in (".db3", ".mcap")):
            return parts
        raise ValueError("it is a folder, but not a ROS 2 bag; give one log at a time")
    return [path]


def _read(reader: AnyReader, topics: dict[str, str]) -> Bag:
    roles = {topic: role for role, topic in topics.items()}
    connections = [each for each in reader.connections if each.topic in roles]
    parsers = {COMMANDS: _command, ODOMETRY: _odometry, LASER: _scan}
    times: dict[str, list[int]] = {role: [] for role in topics}
    values: dict[str, list[Any]] = {role: [] for role in topics}
    newest: dict[str, Any] = {}
    size = 0
    with progress_bar("reading", sum(c.msgcount for c in connections), "messages") as progress:
        for connection, time, data in reader.messages(connections):
            role = roles[connection.topic]
            newest[role] = reader.deserialize(data, connection.msgtype)
            times[role].append(time)
            values[role].append(parsers[role](newest[role]))
            if (size := size + len(data) // 4) > MAX_VALUES:
                raise ValueError(f"its topics are past the limit of {4 * MAX_VALUES / 1e9:g} GB")
            progress(1)
    streams = {}
    for role, topic in topics.items():
        if not times[role]:
            raise ValueError(f"no message of {topic} could be read")
        order = np.argsort(times[role], kind="stable")
        seconds = (np.array(times[role])[order] - times[COMMANDS][0]) / 1e9
        streams[role] = Stream(topic, seconds, [values[role][i] for i in order])
    mount = None
    if LASER in newest:
        base = newest[ODOMETRY].child_frame_id if ODOMETRY in newest else ""
        mount = find_mount(_transforms(reader), newest[LASER].header.frame_id, base)
    unused = {each.topic for each in reader.connections if each.msgcount} - roles.keys()
    return Bag(streams, mount, sorted(unused))


def _transforms(reader: AnyReader) -> Iterator[Any]:
    trees = [c for c in reader.connections if c.msgtype.endswith(("/TFMessage", "/tfMessage"))]
    for is_static in (True, False):
        if chosen := [each for each in trees if each.topic.endswith("_static") == is_static]:
            for connection, _, data in islice(reader.messages(chosen), MAX_TRANSFORMS):
                message: Any = reader.deserialize(data, connection.msgtype)
                yield from message.transforms


def _command(message: Any) -> tuple[float, ...]:
    twist = getattr(message, "twist", message)
    return twist.linear.x, twist.angular.z, twist.linear.y


def _odometry(message: Any) -> tuple[float, ...]:
    twist, at, q = message.twist.twist, message.pose.pose.position, message.pose.pose.orientation
    heading = math.atan2(2 * (q.w * q.z + q.x * q.y), q.w**2 + q.x**2 - q.y**2 - q.z**2)
    return twist.linear.x, twist.angular.z, at.x, at.y, heading


def _scan(message: Any) -> Scan:
    ranges, first, step = message.ranges, message.angle_min, message.angle_increment
    promised = (message.angle_max - first) / step + 1 if step else math.nan
    if not (math.isfinite(promised) and max(promised, len(ranges)) <= MAX_BEAMS):
        raise ValueError(
            f"a scan has {len(ranges)} beams from {first:g} to {message.angle_max:g} rad in steps "
            f"of {step:g}; it needs finite angles, a step, and at most {MAX_BEAMS:,} beams"
        )
    reach = message.range_max if message.range_max > 0 else math.inf
    returned = np.isfinite(ranges) & (ranges > 0) & (ranges <= reach)
    ranges = np.where(returned & ~(ranges < message.range_min), ranges, np.float32(np.nan))
    return Scan(first, step, max(len(ranges), round(promised)), reach, ranges)
