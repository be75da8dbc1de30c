"""Any simulated body behind the bridge protocol, on loopback UDP or a pseudo-terminal."""

import secrets
from pathlib import Path
from urllib.parse import quote

import numpy as np

from ..emulator import Emulator
from ..emulator_ports import LOOPBACK, PtyPort, UdpPort
from ..ground import TICK
from ..interface import Driver
from ..sim.plane import Plane
from . import codec


class BridgeEmulator(Emulator):
    """A `world` with no actuators makes a source of added sensors. Tests may set `button`."""

    def __init__(
        self, world: Driver | None = None, serial: bool = False, key: Path | None = None
    ) -> None:
        self.world = world or Plane()
        self.button = False
        self._envelope = codec.Envelope(serial, key.read_bytes().strip() if key else None)
        self._port = port = PtyPort() if serial else UdpPort()
        address = (
            quote(str(port.path)) if isinstance(port, PtyPort) else f"{LOOPBACK}:{port.number}"
        )
        self.spec = f"bridge:{address}" + (f"?key={quote(str(key))}" if key else "")
        actuators = self.world.body.actuators
        self._rates = np.array([each.kind == "rate" for each in actuators], dtype=bool)
        self._command = np.zeros(len(actuators))
        self._due = 0.0
        super().__init__(port)

    @property
    def moving(self) -> bool:
        return bool(self._command[self._rates].any())

    def _power_on(self) -> None:
        self._boot, self._session = secrets.randbits(32), None
        self._until = 0
        self._command[self._rates] = 0.0

    def _coast(self, dt: float) -> None:
        self._serve(dt)

    def _serve(self, dt: float) -> None:
        time = round(self.uptime * 1000)
        for message in self._envelope.unwrap(self._port.read()):
            if message["type"] == "hello":
                self._session = message.get("session")
                declaration = codec.encode_body(self.world.body)
                self._say("body", version=codec.VERSION, boot=self._boot, **declaration)
            elif message["type"] == "stop":
                self._command[self._rates] = 0.0
            elif message.get("boot") == self._boot and message["until"] > self._until:
                self._command[:], self._until = message["values"], message["until"]
        if time > self._until:
            self._command[self._rates] = 0.0
        self._due += dt
        while self._due > TICK - 1e-9:
            self._due -= TICK
            self.world.command(self._command, self.now)
            self._report(time)

    def _report(self, time: int) -> None:
        reading, slots = self.world.sense(self.now), self.world.body.slots
        values = {
            name: reading.values[slot].tolist()
            for (name, slot), stamp in zip(slots.items(), reading.stamps, strict=True)
            if stamp == self.now
        }
        if self._session is not None:
            self._say("sense", time=time, values=values, fault=reading.fault, button=self.button)

    def _say(self, kind: str, **fields: object) -> None:
        message = {"type": kind, "session": self._session, **fields}
        self._emit(self._port, self._envelope.wrap(message))
