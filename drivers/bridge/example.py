"""A whole bridge robot, with pretend wheels: python -m pacenote.drivers.bridge.example [PORT]"""

import cmath
import secrets
import select
import socket
import sys
import time

import msgpack

SENSORS = [
    {"name": "speed", "unit": "m/s", "period": 0.02},
    {"name": "turn", "unit": "rad/s", "period": 0.02},
    {"name": "pose", "unit": "m, m, rad", "period": 0.02, "size": 3},
]
ACTUATORS = [
    {"name": "speed", "unit": "m/s", "low": -1.0, "high": 1.0, "max_change": 2.0},
    {"name": "turn", "unit": "rad/s", "low": -2.0, "high": 2.0, "max_change": 4.0},
]
BODY = {"version": 1, "name": "example", "sensors": SENSORS, "actuators": ACTUATORS}

link = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
link.bind(("127.0.0.1", int(sys.argv[1]) if sys.argv[1:] else 0))  # unsigned, so loopback only
print(f"bridge:127.0.0.1:{link.getsockname()[1]}", flush=True)
boot, session, peer, until, last = secrets.randbits(32), None, None, 0, time.monotonic()
speed, turn, position, heading = 0.0, 0.0, 0j, 0.0


def send(kind: str, **fields: object) -> None:
    if peer:
        link.sendto(msgpack.Packer().pack({"type": kind, "session": session, **fields}), peer)


while True:
    time.sleep(0.02)
    now = time.monotonic()
    while select.select([link], [], [], 0)[0]:
        try:
            data, sender = link.recvfrom(65536)
            message = msgpack.unpackb(data)
            if message["type"] == "hello":
                session, peer = message["session"], sender
                send("body", boot=boot, **BODY)
            elif message["type"] == "stop":
                speed = turn = 0.0
            elif message["boot"] == boot and message["until"] > until:
                (speed, turn), until = message["values"], message["until"]
        except (ValueError, TypeError, KeyError):
            pass  # not a bridge message
    if now * 1000 > until:  # the command has expired
        speed = turn = 0.0
    # Set your motors to `speed` and `turn` here, and read your encoders instead of this.
    position += cmath.rect(speed * (now - last), heading)
    heading, last = heading + turn * (now - last), now
    pose = [position.real, position.imag, heading]
    send("sense", time=int(now * 1000), values={"speed": speed, "turn": turn, "pose": pose})
