"""Drives whatever answers the bridge protocol, with the channels that it declares."""

import secrets
from ipaddress import ip_address
from math import inf, isfinite, remainder, tau
from pathlib import Path

import numpy as np

from ..ground import MAX_GAP, Pose, clip
from ..interface import Body
from ..real import GARBLED, SILENCE, RealDriver
from ..wire import RETRY, Wire, resolve, serial_wire, udp_wire
from . import codec

MIN_KEY = 16  # bytes


def choose_wire(address: str, signed: bool, baud: int | None) -> Wire:
    if address.startswith(("/", ".")):
        if baud == 0:
            raise ValueError("baud must be above 0")
        return serial_wire(address, baud or 115_200)
    if baud is not None:
        raise ValueError("baud is for a serial device, such as bridge:/dev/ttyACM0")
    host, port = resolve(address)
    if not (signed or ip_address(host).is_loopback):
        raise ValueError(f"{host} is not this machine, so messages must be signed: add ?key=FILE")
    return udp_wire((host, port))


class Bridge(RealDriver):
    def __init__(self, address: str, key: Path | None = None, baud: int | None = None) -> None:
        secret = key.read_bytes().strip() if key else None
        if secret is not None and len(secret) < MIN_KEY:
            raise ValueError(f"the key in {key} must be at least {MIN_KEY} bytes long")
        wire = choose_wire(address, secret is not None, baud)
        self._envelope = codec.Envelope(wire.kind == "serial", secret)
        unanswered = f"no bridge robot answers at {address}; is it running, with the same key?"
        super().__init__(wire, self._envelope.wrap({"type": "stop"}), unanswered)
        self._boot: object = None
        self._robot_fault: str | None = None
        self._robot_time = 0.0
        self._start_over()

    def _start_over(self) -> None:
        # New each time, so that old replies cannot be replayed.
        self._session = secrets.randbits(32)
        self._introduced = False
        self._greeted, self._until = inf, 0

    def _receive(self, now: float) -> None:
        for message in self._envelope.unwrap(self._wire.read()):
            try:
                if message.get("session") != self._session:
                    self._note("the robot is answering an earlier session", now)
                elif message["type"] == "body":
                    self._meet(codec.decode_body(message), message.get("boot"), now)
                elif message["type"] == "sense" and self._introduced:
                    self._take(message, now)
            except ValueError as error:
                mistake = f"the robot breaks the bridge protocol: {error}"
                if self._opening:
                    raise ValueError(mistake) from None
                self._raise_alarm(mistake, now)
        if self._envelope.garbled:
            self._note(GARBLED, now)

    def _meet(self, body: Body, boot: object, now: float) -> None:
        if type(boot) is not int:
            raise ValueError("boot must be a whole number")
        if self._boot is None:
            self._declare(body)
            self._sensors = {each.name: (i, each) for i, each in enumerate(body.sensors)}
            if not body.actuators:
                self._silence = max(SILENCE, 3 * min(each.period for each in body.sensors))
        elif body != self.body:
            raise ValueError("its channels have changed since it was opened")
        elif boot != self._boot:
            self._clock.forget()
            self._rebooted(now)
        self._introduced = self._boot in (None, boot)
        self._boot = boot

    def _take(self, message: codec.Message, now: float) -> None:
        time, values = message.get("time"), message.get("values")
        battery, fault = message.get("battery"), message.get("fault")
        if not (type(time) is int and 0 <= time < 2**53 and isinstance(values, dict)):
            raise ValueError("sense needs a time in whole milliseconds and a map of values")
        if not (battery is None or (isinstance(battery, int | float) and isfinite(battery))):
            raise ValueError("battery must be a number from 0 to 1")
        arrays = {name: self._numbers(name, value) for name, value in values.items()}
        if not self._accept(time / 1000, now):
            return
        reading = self._reading
        for name, numbers in arrays.items():
            index, sensor = self._sensors[name]
            if name == "pose":
                numbers = self._follow(numbers.tolist(), time / 1000, sensor.period, now)
            elif sensor.laser:
                numbers = sensor.laser.returns(numbers)
            reading.values[self.body.slots[name]] = numbers
            reading.stamps[index] = now
        reading.battery = None if battery is None else clip(battery, 0.0, 1.0)
        reading.button = bool(message.get("button"))
        self._robot_time = time
        self._robot_fault = f"the robot reports {fault!r:.200}" if fault else None

    def _numbers(self, name: str, value: object) -> np.ndarray:
        if name not in self._sensors:
            raise ValueError(f"it sent {name!r:.50}, which it did not declare")
        size = self._sensors[name][1].size
        try:
            numbers = np.array(value, dtype=np.float64, ndmin=1)
        except (TypeError, ValueError):
            numbers = None
        if numbers is None or numbers.shape != (size,):
            raise ValueError(f"{name} must be {size} number(s)")
        if name == "pose" and not all(abs(each) < 1e9 for each in numbers.tolist()):
            raise ValueError("pose must be finite")
        return numbers

    def _follow(self, pose: list[float], time: float, period: float, now: float) -> list[float]:
        """The robot's pose, carried on smoothly through its reboots and jumps."""
        if self._odometer:
            *before, then = self._odometer
            shift = Pose(*before).local(complex(*pose[:2]))
            turn = remainder(remainder(pose[2], tau) - remainder(before[2], tau), tau)
            self._travel(shift, turn, time - then, now, max(MAX_GAP, 3 * period))
        elif self._reading.epoch == 0:
            self._pose = Pose(*pose)
        self._odometer = (*pose, time)
        return list(self._pose.values)

    def _base_fault(self, now: float) -> str | None:
        return self._robot_fault if self._introduced else "the robot is being set up"

    def _send(self, values: list[float] | None, now: float) -> None:
        if values and self._in_touch:
            robot_now = round(self._robot_time + 1000 * (now - self._heard))
            # The robot tells a newer command from a replayed one by its later expiry.
            self._until = max(robot_now + codec.LIFETIME_MS, self._until + 1)
            command = {"boot": self._boot, "until": self._until, "values": values}
            self._wire.write(self._envelope.wrap({"type": "command", **command}))
            return
        self._wire.write(self._stop)
        if not (self._introduced and self._in_touch) and abs(now - self._greeted) >= RETRY:
            self._greeted = now
            self._wire.write(self._envelope.wrap({"type": "hello", "session": self._session}))
