"""Small ROS bags, written with the `rosbags` library."""

import math
from contextlib import ExitStack
from functools import cache

import numpy as np
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

EPOCH = 1_700_000_000
FORMATS = ["ros1", "ros1-bz2", "ros1-lz4", "sqlite3", "sqlite3-file", "sqlite3-message"]
FORMATS += ["mcap", "mcap-file", "mcap-message", "mcap-storage"]
TRANSFORMS = "tf2_msgs/msg/TFMessage"
_typestore = cache(get_typestore)


class BagWriter:
    """Add messages in any order, with times in seconds; `save` writes them in order of time."""

    def __init__(self, form="sqlite3"):
        self.storage, _, self.compression = form.partition("-")
        self.is_ros1 = self.storage == "ros1"
        self.store = _typestore(Stores.ROS1_NOETIC if self.is_ros1 else Stores.ROS2_JAZZY)
        if TRANSFORMS not in self.store.types:
            text = "geometry_msgs/TransformStamped[] transforms"
            self.store.register(get_types_from_msg(text, TRANSFORMS))
        self.messages = []

    def command(self, time, speed, turn, topic="/cmd_vel", stamped=False):
        message = self._twist(speed, turn)
        if stamped:
            message = self._new("geometry_msgs/TwistStamped", self._header("base_link"), message)
        self.messages.append((time, topic, message))

    def odometry(self, time, speed=0.0, turn=0.0, x=0.0, y=0.0, heading=0.0, topic="/odom"):
        point = self._new("geometry_msgs/Point", x, y, 0.0)
        pose = self._new("geometry_msgs/Pose", point, self._rotation(heading))
        pose = self._new("geometry_msgs/PoseWithCovariance", pose, np.zeros(36))
        twist = self._new(
            "geometry_msgs/TwistWithCovariance", self._twist(speed, turn), np.zeros(36)
        )
        message = self._new("nav_msgs/Odometry", self._header("odom"), "base_link", pose, twist)
        self.messages.append((time, topic, message))

    def scan(self, time, ranges, beams=None, first=-math.pi, step=None, topic="/scan"):
        beams = beams or len(ranges)
        step = math.tau / beams if step is None else step
        angles = first, first + step * (beams - 1), step
        arrays = np.array(ranges, np.float32), np.zeros(0, np.float32)
        fields = self._header("laser"), *angles, 0.0, 0.2, 0.1, 8.0, *arrays
        self.messages.append((time, topic, self._new("sensor_msgs/LaserScan", *fields)))

    def transform(self, parent, child, x=0.0, yaw=0.0, upside_down=False):
        shift = self._new("geometry_msgs/Vector3", x, 0.0, 0.0)
        pose = self._new("geometry_msgs/Transform", shift, self._rotation(yaw, upside_down))
        link = self._new("geometry_msgs/TransformStamped", self._header(parent), child, pose)
        self.messages.append((0.0, "/tf_static", self._new("tf2_msgs/TFMessage", [link])))

    def save(self, path):
        path = path.with_suffix(".bag") if self.is_ros1 else path
        serialize = self.store.serialize_ros1 if self.is_ros1 else self.store.serialize_cdr
        connections = {}
        with ExitStack() as stack:
            writer = stack.enter_context(self._writer(path))
            for time, topic, message in sorted(self.messages, key=lambda each: each[0]):
                kind = message.__msgtype__
                if topic not in connections:
                    connections[topic] = writer.add_connection(topic, kind, typestore=self.store)
                stamp = EPOCH * 10**9 + round(time * 1e9)
                writer.write(connections[topic], stamp, serialize(message, kind))
        return path

    def _writer(self, path):
        if self.is_ros1:
            writer = rosbag1.Writer(path)
            if self.compression:
                writer.set_compression(writer.CompressionFormat[self.compression.upper()])
            return writer
        plugin = rosbag2.StoragePlugin[self.storage.upper()]
        writer = rosbag2.Writer(path, version=9, storage_plugin=plugin)
        if self.compression:
            mode = rosbag2.CompressionMode[self.compression.upper()]
            writer.set_compression(mode, rosbag2.CompressionFormat.ZSTD)
        return writer

    def _new(self, kind, *fields):
        return self.store.types[kind.replace("/", "/msg/")](*fields)

    def _header(self, frame):
        """Its stamp is by another clock than the recorder's, as in a simulator."""
        stamp = self._new("builtin_interfaces/Time", 5, 0)
        return self._new("std_msgs/Header", *[0] * self.is_ros1, stamp, frame)

    def _twist(self, speed, turn):
        parts = (speed, 0.0, 0.0), (0.0, 0.0, turn)
        return self._new(
            "geometry_msgs/Twist", *(self._new("geometry_msgs/Vector3", *p) for p in parts)
        )

    def _rotation(self, yaw, upside_down=False):
        cos, sin = math.cos(yaw / 2), math.sin(yaw / 2)
        parts = (cos, sin, 0.0, 0.0) if upside_down else (0.0, 0.0, sin, cos)
        return self._new("geometry_msgs/Quaternion", *parts)
