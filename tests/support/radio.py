"""A robot and a laptop in network namespaces whose only link loses, delays and reorders packets.

Each has a TUN device, and a thread carries IP packets between the two, so TCP suffers as UDP does.
"""

import fcntl
import heapq
import os
import random
import select
import socket
import struct
import threading
import time
from contextlib import ExitStack
from typing import NamedTuple

import pytest

from pacenote.controller.link import messages as m
from support.namespace import NETWORK, namespace, run_or_skip

ROBOT, LAPTOP = "192.0.2.1", "192.0.2.2"  # they exist only inside the two namespaces
TUNSETIFF, TUN_WITHOUT_HEADER = 0x400454CA, 0x1001
PAYLOAD = slice(20 + 8 + 16, -16)  # past the IP, UDP and link headers, and before the tag


class Air(NamedTuple):
    """Each way. A packet's delay is drawn evenly from 0 to `jitter` seconds."""

    loss: float = 0.0
    jitter: float = 0.0


CLEAR, FAIR, BAD, PARTITION = Air(), Air(0.05, 0.05), Air(0.2, 0.2), Air(1.0)


def _device(address, peer):
    try:
        device = os.open("/dev/net/tun", os.O_RDWR)
    except OSError as error:
        pytest.skip(f"no TUN device can be made here: {error}")
    fcntl.ioctl(device, TUNSETIFF, struct.pack("16sH22x", b"radio", TUN_WITHOUT_HEADER))
    run_or_skip("ip", "address", "add", address, "peer", peer, "dev", "radio")
    run_or_skip("ip", "link", "set", "radio", "up")
    return device


class Radio(ExitStack):
    """`heard` is when a datagram last reached the robot; `said` is its timed telemetry, as sent."""

    def __enter__(self):
        with ExitStack() as parts:
            self.on_robot = parts.enter_context(namespace(NETWORK))
            self.on_laptop = parts.enter_context(namespace(NETWORK))
            self._robot = self.on_robot(_device, ROBOT, LAPTOP)
            parts.callback(os.close, self._robot)
            self._laptop = self.on_laptop(_device, LAPTOP, ROBOT)
            parts.callback(os.close, self._laptop)
            self.air, self.heard, self.said = CLEAR, 0.0, []
            off = threading.Event()
            thread = threading.Thread(target=self._carry, args=(off,))
            thread.start()
            parts.callback(thread.join)
            parts.callback(off.set)
            self.push(parts.pop_all())
        return self

    def _carry(self, off):
        chance, flying, ends = random.Random(0), [], [self._robot, self._laptop]
        while not off.is_set():
            wait = min(max(flying[0][0] - time.monotonic(), 0), 0.05) if flying else 0.05
            for source in select.select(ends, [], [], wait)[0]:
                packet, now, air = os.read(source, 65536), time.monotonic(), self.air
                if source == self._robot and _is_datagram(packet):
                    self.said.append((now, m.decode(packet[PAYLOAD])))
                if chance.random() >= air.loss:
                    arrival = now + chance.uniform(0, air.jitter)
                    heapq.heappush(flying, (arrival, sum(ends) - source, packet))
            while flying and flying[0][0] <= time.monotonic():
                _, target, packet = heapq.heappop(flying)
                if target == self._robot and _is_datagram(packet):
                    self.heard = time.monotonic()
                os.write(target, packet)


def _is_datagram(packet):
    return packet[0] >> 4 == 4 and packet[9] == socket.IPPROTO_UDP
