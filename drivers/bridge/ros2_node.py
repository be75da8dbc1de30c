#!/usr/bin/env python3
"""A ROS 2 node that lets Pacenote drive a base: Odometry and LaserScan in, Twist out.

This file stands alone. Copy it to the robot and run it with ROS's own Python, 3.10 or later; it
needs rclpy and msgpack. docs/robots/ros2.md is its manual.
"""

# pyright: reportMissingImports=false

import argparse
import hmac
import math
import secrets
import signal
import socket
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from ipaddress import ip_address
from pathlib import Path
from typing import Any

import msgpack

STEP = 0.02  # s between reports
LIFETIME = 0.25  # s that a command may last, whatever it says
ZEROS_FOR = 0.5  # s; after that the topic is left to other publishers
LATE_SCANS = 3  # periods by which a scan's stamp may trail the odometry's
MAX_BEAMS = 2000
SIGNATURE, MIN_KEY = 16, 16  # bytes
IMPOSSIBLE = 12.0  # m/s and rad/s
TOO_CLOSE = 0.01  # m


class Relay:
    """All that the node does, with no ROS in it. `now` is a steady clock, in seconds."""

    def __init__(
        self, options: argparse.Namespace, publish: Callable[[float, float], None]
    ) -> None:
        self._options, self._publish = options, publish
        self._key = options.key.read_bytes().strip() if options.key else None
        if self._key is not None and len(self._key) < MIN_KEY:
            raise ValueError(f"the key in {options.key} must be at least {MIN_KEY} bytes long")
        if not (self._key or ip_address(socket.gethostbyname(options.host)).is_loopback):
            raise ValueError(f"others can reach {options.host}, so give --key FILE")
        self.socket = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        self.socket.bind((options.host, options.port))
        self.socket.setblocking(False)
        self._boot = secrets.randbits(32)
        self._session = self._peer = self._fault = None
        self._laser: dict[str, float] = {}
        self._beams = self._until = 0
        self._stamps: dict[str, float] = {}
        self._news: dict[str, Any] = {}
        self._command, self._expiry = (0.0, 0.0), -math.inf
        self._moved: float | None = None

    @property
    def awaited(self) -> list[str]:
        """The topics that have yet to speak. Until then, the robot does not answer."""
        topics = [self._options.odom] + [self._options.scan] * bool(self._options.laser)
        return [topic for topic in topics if topic not in self._stamps]

    def on_odometry(self, message: Any) -> None:
        if not self._is_new(self._options.odom, message):
            return
        place, q = message.pose.pose.position, message.pose.pose.orientation
        heading = math.atan2(2 * (q.w * q.z + q.x * q.y), q.w**2 + q.x**2 - q.y**2 - q.z**2)
        twist = message.twist.twist
        self._news["pose"] = [float(place.x), float(place.y), heading]
        self._news["speed"], self._news["turn"] = float(twist.linear.x), float(twist.angular.z)

    def on_scan(self, scan: Any) -> None:
        options = self._options
        x, y, yaw = options.laser
        way = -1 if options.upside_down else 1
        first, step = yaw + way * float(scan.angle_min), way * float(scan.angle_increment)
        if not (step and math.isfinite(first + step + scan.angle_max) and len(scan.ranges)):
            return
        if not self._is_new(options.scan, scan):
            return
        if not self._laser:
            stated = round((scan.angle_max - scan.angle_min) / scan.angle_increment) + 1
            self._beams = max(len(scan.ranges), stated)
            grid = {"first": first, "step": step}
            if options.beams or self._beams > MAX_BEAMS:
                self._beams = options.beams or MAX_BEAMS
                grid = {"first": -math.pi, "step": math.tau / self._beams}
            size = {"reach": min(float(scan.range_max), 1e3), "radius": options.radius}
            self._laser = {**grid, **size, "x": x, "y": y}
        self._news["laser"] = self._ranges(scan, first, step)
        stamp = self._stamps[options.scan]
        lag = self._stamps.get(options.odom, 0.0) - stamp if stamp else 0.0
        late = lag > LATE_SCANS * options.scan_period
        self._fault = f"scans that are {lag:.1f} s older than the odometry" if late else None

    def step(self, now: float) -> None:
        """Obey what has come, publish, and report. Call every STEP."""
        with suppress(OSError):  # nothing more has come
            for _ in range(200):
                self._obey(*self.socket.recvfrom(65536), now)
        if now > self._expiry:
            self._command = 0.0, 0.0
        if any(self._command) or self._moved is None:  # at first too: the last node may have died
            self._moved = now
        if now - self._moved <= ZEROS_FOR:
            self._publish(*self._command)
        self._say("sense", time=int(now * 1000), values=self._news, fault=self._fault)
        self._news = {}

    def _is_new(self, topic: str, message: Any) -> bool:
        """A driver that has frozen may go on repeating its last message."""
        stamp = message.header.stamp.sec + message.header.stamp.nanosec * 1e-9
        repeated = stamp != 0 and self._stamps.get(topic) == stamp
        self._stamps[topic] = stamp
        return not repeated

    def _ranges(self, scan: Any, first: float, step: float) -> list[float]:
        """Each return goes to the declared beam of its angle, for scans vary in length."""
        ranges = [math.nan] * self._beams
        start, spacing = self._laser["first"], self._laser["step"]
        for number, distance in enumerate(map(float, scan.ranges)):
            if distance == -math.inf:  # REP 117: too close to measure
                distance = TOO_CLOSE
            elif not (0 < distance < math.inf and scan.range_min <= distance <= scan.range_max):
                continue
            place = (first + number * step - start) / spacing + 0.5
            beam = int(place if 0 <= place < self._beams else place % abs(math.tau / spacing))
            if beam < self._beams and not ranges[beam] < distance:
                ranges[beam] = distance
        return ranges

    def _obey(self, data: bytes, sender: Any, now: float) -> None:
        if self._key:
            data, signature = data[:-SIGNATURE], data[-SIGNATURE:]
            if not hmac.compare_digest(signature, self._signature(data)):
                return
        with suppress(ValueError, TypeError, KeyError):  # not a bridge message
            message = msgpack.unpackb(data)
            if message["type"] == "hello" and not self.awaited:
                self._session, self._peer = message["session"], sender
                self._say("body", version=1, boot=self._boot, name="ros2", **self._channels())
            elif message["type"] == "stop":
                self._command = 0.0, 0.0
            elif message["boot"] == self._boot and message["until"] > self._until:
                speed, turn = map(float, message["values"])
                allowed = abs(speed) <= self._options.speed and abs(turn) <= self._options.turn
                self._command = (speed, turn) if allowed else (0.0, 0.0)
                self._until = message["until"]
                self._expiry = min(self._until / 1000, now + LIFETIME)

    def _channels(self) -> dict[str, list[dict[str, Any]]]:
        options = self._options
        measured = {"period": options.odom_period, "low": -IMPOSSIBLE, "high": IMPOSSIBLE}
        sensors: list[dict[str, Any]] = [
            {"name": "speed", "unit": "m/s", **measured},
            {"name": "turn", "unit": "rad/s", **measured},
            {"name": "pose", "unit": "m, m, rad", "period": options.odom_period, "size": 3},
        ]
        if self._laser:
            beams = {"size": self._beams, "gaps": True, "laser": self._laser}
            sensors.append({"name": "laser", "unit": "m", "period": options.scan_period, **beams})
        actuators = [
            {"name": name, "unit": unit, "low": -limit, "high": limit, "max_change": change}
            for name, unit, limit, change in (
                ("speed", "m/s", options.speed, options.acceleration),
                ("turn", "rad/s", options.turn, options.turn_acceleration),
            )
        ]
        return {"sensors": sensors, "actuators": actuators}

    def _say(self, kind: str, **fields: Any) -> None:
        if self._peer:
            data = msgpack.Packer().pack({"type": kind, "session": self._session, **fields})
            with suppress(OSError):  # Pacenote notices silence
                self.socket.sendto(data + self._signature(data), self._peer)

    def _signature(self, data: bytes) -> bytes:
        return hmac.digest(self._key, data, "sha256")[:SIGNATURE] if self._key else b""


def positive(text: str) -> float:
    if not 0 < float(text) < math.inf:
        raise ValueError
    return float(text)


def parse(arguments: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description="Let Pacenote drive a ROS 2 base.",
        formatter_class=argparse.ArgumentDefaultsHelpFormatter,
    )
    add = parser.add_argument
    # No default is safe: a laser that faces backward would have the stop zone look the wrong way.
    laser = parser.add_mutually_exclusive_group(required=True).add_argument
    laser("--laser", nargs=3, type=float, metavar=("X", "Y", "YAW"), help="its mount, in m and rad")
    laser("--no-laser", action="store_true", help="run with no laser, and so no stop zone")
    add("--radius", type=positive, help="m from the turning centre to the robot's farthest part")
    add("--upside-down", action="store_true", help="the laser hangs, so its beams run clockwise")
    add("--beams", type=int, help="sort returns into this many directions, if scans vary")
    add("--odom", default="odom", help="the Odometry topic")
    add("--scan", default="scan", help="the LaserScan topic")
    add("--cmd-vel", default="cmd_vel", help="the topic to command")
    add("--stamped", action="store_true", help="publish TwistStamped, not Twist")
    add("--frame", default="base_link", help="of a TwistStamped")
    add("--speed", type=positive, default=0.5, help="the limit, in m/s")
    add("--turn", type=positive, default=1.5, help="the limit, in rad/s")
    add("--acceleration", type=positive, default=1.0, help="m/s^2 at which the base can brake")
    add("--turn-acceleration", type=positive, default=3.0, help="rad/s^2")
    add("--odom-period", type=positive, default=0.2, help="s; three of silence stop the robot")
    add("--scan-period", type=positive, default=0.2, help="s; three of silence stop the robot")
    add("--host", default="127.0.0.1", help="where to listen; any other needs --key")
    add("--port", type=int, default=7470, help="UDP")
    add("--key", type=Path, help="a file that holds the key to sign messages with")
    options = parser.parse_args(arguments)
    if options.laser and not options.radius:
        parser.error("--laser needs --radius, for the stop zone")
    if options.laser and not (math.isfinite(sum(options.laser)) and abs(options.laser[2]) < 6.3):
        parser.error("--laser takes metres and radians, not degrees")
    if options.beams is not None and not 4 <= options.beams <= MAX_BEAMS:
        parser.error(f"--beams must be from 4 to {MAX_BEAMS}")
    return options


def main() -> None:
    import rclpy
    from geometry_msgs.msg import Twist, TwistStamped
    from nav_msgs.msg import Odometry
    from rclpy.qos import QoSProfile, ReliabilityPolicy
    from rclpy.signals import SignalHandlerOptions
    from rclpy.utilities import remove_ros_args
    from sensor_msgs.msg import LaserScan

    options = parse(remove_ros_args(sys.argv)[1:])
    # ROS's own handler would shut it down before the last zero is out.
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    node = rclpy.create_node("pacenote")
    publisher = node.create_publisher(
        TwistStamped if options.stamped else Twist, options.cmd_vel, 1
    )

    def publish(speed: float, turn: float) -> None:
        message = twist = Twist()
        twist.linear.x, twist.angular.z = speed, turn
        if options.stamped:
            message = TwistStamped(twist=twist)
            message.header.stamp = node.get_clock().now().to_msg()
            message.header.frame_id = options.frame
        publisher.publish(message)

    try:
        relay = Relay(options, publish)
    except (OSError, ValueError) as error:
        sys.exit(f"cannot start: {error}")
    newest = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)
    node.create_subscription(Odometry, options.odom, relay.on_odometry, newest)
    if options.laser:
        node.create_subscription(LaserScan, options.scan, relay.on_scan, newest)
    print(f"bridge:{options.host}:{relay.socket.getsockname()[1]}", flush=True)
    try:
        while rclpy.ok():  # no ROS timer: it would stand still when simulated time does
            due = time.monotonic() + STEP
            while (left := due - time.monotonic()) > 0:
                rclpy.spin_once(node, timeout_sec=left)
            relay.step(time.monotonic())
            if awaited := " and ".join(relay.awaited):
                node.get_logger().info(f"waiting for {awaited}", throttle_duration_sec=5.0)
    except KeyboardInterrupt:
        pass
    finally:
        for _ in range(5):
            publish(0.0, 0.0)
            time.sleep(STEP)
        node.destroy_node()
        rclpy.shutdown()


if __name__ == "__main__":
    main()
