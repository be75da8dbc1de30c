"""Broken programs talk to a robot that the test started, on loopback, while a teacher uses it.

Each is a generator that does one rude thing a step, as fast as it can.
"""

import itertools
import multiprocessing
import os
import socket
from collections import deque
from contextlib import ExitStack, suppress
from unittest import mock

import msgpack
import pytest

from pacenote.controller.link import messages as m
from pacenote.controller.link import server, signing
from pacenote.controller.link.address import parse_address
from pacenote.controller.link.keys import read_key
from pacenote.tools import Teacher
from pacenote.tools.local_robot import LocalRobot
from support.live_base import eventually
from support.real_time import beside, keep_driving, missed_ticks

ELSEWHERE = "127.0.0.2", 0  # so that the robot sees another host than the teacher's
FLAT_OUT = (3.0, 0.0)


class Client:
    """The link by hand. It remembers what it sent."""

    def __init__(self, address, key, source=ELSEWHERE):
        self.tcp, self.key, self.sent = socket.create_connection(address, 5, source), key, b""

    def shake_hands(self):
        theirs, ours = self.read(signing.HELLO.size), signing.make_hello()
        self.signer = signing.Signer(self.key, theirs, ours, robot=False)
        self.tcp.sendall(sent := ours + self.signer.proof)
        self.sent = sent
        if not self.signer.trusts(self.read(signing.TAG_SIZE)):
            raise ConnectionError
        return self

    def read(self, size):
        data = b""
        while len(data) < size:
            data += (piece := self.tcp.recv(size - len(data)))
            if not piece:
                raise ConnectionError
        return data

    def ask(self, payload):
        self.tcp.sendall(frame := self.signer.seal_frame(payload))
        self.sent += frame[:200] * (len(self.sent) < 1000)
        (size,) = signing.LENGTH.unpack(self.read(signing.LENGTH.size))
        return m.decode(self.signer.open_frame(self.read(size)))


def datagrams(address, make):
    with socket.socket(type=socket.SOCK_DGRAM) as udp:
        udp.bind(ELSEWHERE)
        while True:
            udp.sendto(make(), address)
            yield


def connections(address, data):
    held = deque()
    while True:
        held.append(socket.create_connection(address, 5, ELSEWHERE))
        with suppress(ConnectionError):
            held[-1].sendall(data)
        if len(held) > 2 * server.MAX_HANDSHAKES:
            held.popleft().close()
        yield


def requests(address, key, payload):
    client = Client(address, key).shake_hands()
    while True:
        assert isinstance(client.ask(payload), m.Refusal)
        yield


def unsigned(address, key, old):
    """With the teacher's session id, which anyone on the network can read."""
    forged = old["stop"][:8] + (2**40).to_bytes(8) + m.encode(m.Stop(7, True)) + bytes(16)
    return datagrams(address, itertools.cycle([forged, b"", os.urandom(5000)]).__next__)


def replayed(address, key, old):
    stops = datagrams(address, itertools.cycle([old["stop"], old["stick"]]).__next__)
    return zip(stops, connections(address, old["arm"]), strict=True)


def idle(address, key, old):
    return connections(address, b"GET /")


def oversized(address, key, old):
    while True:
        with (client := Client(address, key).shake_hands()).tcp, pytest.raises(ConnectionError):
            client.ask(bytes(signing.MAX_REQUEST))
        yield


def nested(address, key, old):
    return requests(address, key, b"\x91" * 200_000 + b"\x00")


def wide(address, key, old):
    return requests(address, key, msgpack.packb(["Place", {"track": [[0]] * 120_000}]))


def sticks(address, key, old):
    """Signed, from a session that only watches."""
    client, ticks = Client(address, key).shake_hands(), itertools.cycle(range(2000))
    return datagrams(
        address, lambda: client.signer.seal_datagram(m.encode(m.Pulse(next(ticks), 2, FLAT_OUT)))
    )


def deaf(address, key, old):
    """Asks and asks, and never reads."""
    client = Client(address, key).shake_hands()
    client.tcp.setblocking(False)
    unsent = b""
    while True:
        unsent = unsent or client.signer.seal_frame(m.encode(m.GetScenery()))
        with suppress(BlockingIOError):
            unsent = unsent[client.tcp.send(unsent) :]
        yield


RUDE = unsigned, replayed, idle, oversized, nested, wide, sticks, deaf


def be_rude(ways, steps, *target):
    while True:
        with suppress(OSError):  # the robot may hang up
            for _ in zip(*(way(*target) for way in ways), strict=True):
                steps.value += 1


@pytest.fixture
def robot(skill):
    with LocalRobot(skill) as robot:
        yield robot
        assert robot.errors() == ""


def overheard(teacher, address, key):
    """What an earlier session sent to arm and drive, and a stop that the teacher sent."""
    client = Client(address, key).shake_hands()

    def arm():
        now = teacher.pulse()
        return isinstance(client.ask(m.encode(m.Arm(now.tick, now.stops, "teacher"))), m.RunInfo)

    with client.tcp:
        eventually(arm)
        stick = m.Pulse(teacher.telemetry.tick, teacher.telemetry.stops, FLAT_OUT)
        old = {"arm": client.sent, "stick": client.signer.seal_datagram(m.encode(stick))}
    eventually(lambda: teacher.pulse().stops == 1)
    old["stop"] = teacher._link._signer.seal_datagram(m.encode(m.Stop(10**6)))
    next(datagrams(address, lambda: old["stop"]))
    eventually(lambda: teacher.pulse().stops >= 2)
    return old


@pytest.mark.parametrize(
    ("ways", "seconds"),
    [
        pytest.param(RUDE, 0.7, id="all"),
        *(pytest.param([way], 15, id=way.__name__, marks=pytest.mark.soak) for way in RUDE),
    ],
)
def test_they_move_nothing_and_the_teacher_can_connect_and_drive(robot, ways, seconds, report):
    address, key = parse_address(robot.address), read_key(robot.key)
    steps = multiprocessing.RawValue("q")
    with Teacher(robot.address, robot.key) as first:
        old, runs = overheard(first, address, key), first.runs()
        with beside(be_rude, ways, steps, address, key, old) as rude:
            eventually(lambda: steps.value > 1)
            with Teacher(robot.address, robot.key) as teacher:
                assert teacher.runs() == runs and not teacher.pulse().moving
                with missed_ticks(teacher) as missed:
                    stops = keep_driving(teacher, seconds)
                assert rude.is_alive()
                teacher.stop()
                for run in teacher.runs()[len(runs) - 1 :]:
                    assert not teacher.run(run.id)["applied"][:, 0].any()
    report(f"{steps.value / seconds:.0f} a second; missed ticks {missed}, stops {dict(stops)}")
    assert set(stops) <= {"lost the teacher", "the control loop stalled"}
    if seconds > 1:
        assert missed["robot"] <= missed["empty loop"] + 1 and stops.total() <= missed["empty loop"]


def test_a_crowd_of_strangers_does_not_end_a_slow_handshake():
    link = server.LinkServer(("127.0.0.1", 0), key := bytes(32), 0.0)
    with ExitStack() as parts:
        parts.callback(link.close)
        link.start(mock.Mock())
        address = parse_address(link.address)
        teacher = Client(address, key, ("127.0.0.1", 0))
        parts.enter_context(teacher.tcp).recv(1, socket.MSG_PEEK)
        for _ in range(2 * server.MAX_HANDSHAKES):
            parts.enter_context(Client(address, key).tcp).recv(1)
        assert teacher.shake_hands().signer.session
