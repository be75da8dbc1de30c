"""The ROS 2 node's logic, facing the real bridge driver on loopback. No ROS runs here."""

import ast
import math
from contextlib import ExitStack, closing
from pathlib import Path
from types import SimpleNamespace as Fields

import numpy as np
import pytest

from pacenote.drivers.bridge import ros2_node
from pacenote.drivers.catalog import open_driver
from pacenote.drivers.laser_base import laser_body

LASER = "--laser", "0", "0", "0", "--radius", "0.2"


def header(time):
    return Fields(stamp=Fields(sec=int(time), nanosec=int(time % 1 * 1e9)))


def odometry(time):
    turned = Fields(x=0.0, y=0.0, z=math.sin(1.0), w=math.cos(1.0))
    pose = Fields(position=Fields(x=3.0, y=4.0), orientation=turned)
    twist = Fields(linear=Fields(x=0.25), angular=Fields(z=-0.5))
    return Fields(header=header(time), pose=Fields(pose=pose), twist=Fields(twist=twist))


def scan(time, ranges, first=0.0, step=math.pi / 4):
    angles = {"angle_min": first, "angle_increment": step, "angle_max": first + math.tau - step}
    return Fields(header=header(time), ranges=ranges, range_min=0.1, range_max=5.0, **angles)


class Node(ExitStack):
    """`topics(node)` delivers the ROS messages that are due."""

    def __init__(self, *arguments, topics=None, query=""):
        super().__init__()
        self.now, self.published, self.topics = 100.0, [], topics or Node.steady
        self.ranges, self.scan_lag = [1.0] * 8, 0.0
        options = ros2_node.parse(["--port", "0", *arguments])
        self.relay = ros2_node.Relay(options, lambda *twist: self.published.append(twist))
        self.callback(self.relay.socket.close)
        spec = f"bridge:127.0.0.1:{self.relay.socket.getsockname()[1]}{query}"
        self.driver = self.enter_context(closing(open_driver(spec, self.step)))

    def steady(self):
        self.relay.on_odometry(odometry(self.now))
        if self.relay._options.laser:
            self.relay.on_scan(scan(self.now - self.scan_lag, self.ranges))

    def step(self):
        self.now += 1 / 30
        self.topics(self)
        self.relay.step(self.now)
        return self.now

    def run(self, ticks, command=(0.0, 0.0)):
        for _ in range(ticks):
            reading = self.driver.sense(self.step())
            self.driver.command(np.array(command), self.now)
        return reading


def test_it_declares_the_body_that_imported_bags_have_and_passes_on_odometry():
    with Node(*LASER) as node:
        body = node.driver.body
        assert body == laser_body("ros2", body.lasers[0][1], 8)
        assert node.run(3).values[:5] == pytest.approx([0.25, -0.5, 3, 4, 2])


def test_it_publishes_zero_when_a_command_expires_and_then_leaves_the_topic_alone(tmp_path):
    (tmp_path / "key").write_text("a key that is long enough")
    key = str(tmp_path / "key")
    with Node("--no-laser", "--key", key, query=f"?key={key}") as node:
        assert node.published[0] == (0, 0)
        node.run(3)
        node.run(3, (0.3, 0.1))
        node.relay.socket.connect(node.relay.socket.getsockname())  # it hears nobody else now
        node.relay._peer = None
        node.published.clear()
        for _ in range(40):
            node.step()
        moving = node.published.count((0.3, 0.1))
        assert 0 < moving <= 6 and set(node.published[moving:]) == {(0, 0)}
        assert 10 < len(node.published) < 25


def test_a_stop_or_a_command_past_the_limits_publishes_zero():
    with Node(*LASER) as node:
        node.run(3)
        for command, published in (
            ((0.3, 0.1), (0.3, 0.1)),
            ((0.6, 0), (0, 0)),
            ((0.5, 0), (0.5, 0)),
        ):
            node.run(2, command)
            assert node.published[-1] == published
        node.driver.halt()
        node.step()
        assert node.published[-1] == (0, 0)


def test_every_way_to_miss_a_beam_and_a_short_scan():
    with Node(*LASER) as node:
        node.ranges = [0.0, math.inf, math.nan, 5.5, 0.05, -math.inf, 2.0]
        expected = [*[math.nan] * 5, 0.01, 2.0, math.nan]
        assert node.run(2).values[5:] == pytest.approx(expected, nan_ok=True)


@pytest.mark.parametrize(
    ("arguments", "point"),
    [
        (("0.1", "0", "0"), 0.1 + 2j),
        (("0", "0", str(math.pi)), -2j),
        (("0", "0", "0", "--upside-down"), -2j),
        (("0", "0", str(math.pi / 2), "--beams", "360"), -2),
    ],
)
def test_a_return_lands_where_the_mount_says(arguments, point):
    with Node("--radius", "0.2", "--laser", *arguments) as node:
        node.ranges = [0.0, 0.0, 2.0]
        ranges = node.run(2).values[5:]
        assert node.driver.body.lasers[0][1].points(ranges) == pytest.approx([point])


def test_late_scans_are_a_fault_and_repeated_ones_are_not_news():
    with Node(*LASER) as node:
        node.scan_lag = 0.8
        assert "older than the odometry" in node.run(2).fault
        node.topics = lambda node: node.relay.on_scan(scan(500.0, node.ranges))
        assert node.run(20).stamps[3] < node.now - 0.6


def test_unsafe_settings_are_refused(capsys):
    for arguments in [], LASER[:4], ["--laser", "0", "0", "180", "--radius", "0.2"]:
        with pytest.raises(SystemExit):
            ros2_node.parse(list(arguments))
    assert "not degrees" in capsys.readouterr().err
    with pytest.raises(ValueError, match="give --key"):  # before it binds
        ros2_node.Relay(ros2_node.parse(["--no-laser", "--host", "0.0.0.0"]), print)


def test_the_file_stands_alone_on_python_3_10():
    tree = ast.parse(Path(ros2_node.__file__).read_text(), feature_version=(3, 10))
    assert not any(getattr(node, "level", 0) for node in ast.walk(tree))


@pytest.mark.parametrize("bag", ["test_drive.bag", "person_follower_demo.bag", "bag_list"])
def test_a_real_robot_s_messages_pass_with_no_fault(shared_data, bag):
    highlevel, types = map(pytest.importorskip, ["rosbags.highlevel", "rosbags.typesys"])
    store = types.get_typestore(types.Stores.ROS2_HUMBLE)
    with highlevel.AnyReader([shared_data / "logs" / bag], default_typestore=store) as reader:
        wanted = [each for each in reader.connections if each.topic in ("/odom", "/scan")]
        due = [
            (100 + (time - reader.start_time) / 1e9, c.topic, reader.deserialize(data, c.msgtype))
            for c, time, data in reader.messages(wanted)
        ]
    last = {}

    def replay(node):
        while due and due[0][0] <= node.now:
            _, topic, last[topic] = due.pop(0)
            (node.relay.on_scan if topic == "/scan" else node.relay.on_odometry)(last[topic])

    with Node(*LASER, topics=replay) as node:
        node.run(10)
        while due:
            reading = node.run(1)
            assert not reading.fault and node.now - min(reading.stamps) < 0.6
        ranges, place = last["/scan"].ranges, last["/odom"].pose.pose.position
        assert reading.values[2:4] == pytest.approx([place.x, place.y], abs=1e-6)
        assert np.array_equal(np.nan_to_num(reading.values[5:]), np.nan_to_num(ranges, posinf=0))
