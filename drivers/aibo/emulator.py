"""An ERS-7 under Tekkotsu 4.0, on six loopback ports."""

import struct
from collections.abc import Sequence

from ..emulator import Emulator
from ..emulator_ports import LOOPBACK, Port, TcpPort, UdpPort
from ..ground import approach, clip
from ..interface import Actuator
from ..sim.aibo import AiboWorld, Region
from . import codec
from .body import CAMERA_PERIOD, HEAD, HEIGHT, STATE_PERIOD, WALK, WIDTH

WALK_TIMEOUT, WALK_RAMP = 3.0, 2.0  # s
MENU_DUMP = b"refresh\nRoot Control\n0\n"


class AiboEmulator(Emulator):
    """It boots frozen with its services off, walks on for 3 s after its last command, keeps a walk
    through an e-stop, and streams only to its first client.

    Tests may call `double_tap` and set `button`. The ball is pink.
    """

    def __init__(self, world: AiboWorld | None = None) -> None:
        self.world = world or AiboWorld()
        self.button = False
        self._menu, self._estop, self._walk, self._head = (TcpPort() for _ in range(4))
        self._state, self._regions = UdpPort(loyal=True), UdpPort(loyal=True)
        ports = self._menu, self._estop, self._walk, self._head, self._state, self._regions
        self._services: dict[str, Port] = dict(zip(codec.SERVICES, ports[2:], strict=True))
        self.spec = f"aibo:{LOOPBACK}?ports={','.join(str(port.number) for port in ports)}"
        super().__init__(*ports)

    @property
    def moving(self) -> bool:
        return any(self._walk_axes.values())

    def double_tap(self) -> None:
        self._freeze(not self.frozen)

    def _power_on(self) -> None:
        self.frozen = True
        self._running: set[str] = set()
        self._settings: set[bytes] = set()
        self._unread = dict.fromkeys((self._menu, self._estop, self._walk, self._head), b"")
        self._walk_axes, self._head_axes = dict.fromkeys(b"fsr", 0.0), dict.fromkeys(b"tpr", 0.0)
        self._gait, self._walked = [0.0, 0.0, 0.0], self.now
        self._editor_holds: set[str] | None = None  # None while the editor is closed
        self._posture = dict(zip(codec.POSED_JOINTS, self.world.joints[3:], strict=True))
        self._sensors_on = False
        self._state_due = self._camera_due = 0.0
        self._set_plugged(False)
        self._set_plugged(self._fault != "unplugged")

    def _set_plugged(self, plugged: bool) -> None:
        running = [self._menu, self._estop, *(self._services[name] for name in self._running)]
        for port in self._ports:
            port.plug() if plugged and port in running else port.unplug()

    def _coast(self, dt: float) -> None:
        self.world.set_posture(self.world.joints[3:])
        self.world.advance((0.0, 0.0, 0.0), self.world.joints[:3], dt)

    def _serve(self, dt: float) -> None:
        for line in self._lines(self._estop):
            if line == codec.QUERY:
                self._estop.write(b"on\n" if self.frozen else b"off\n")
            elif line in (codec.FREEZE, codec.RELEASE):
                self._freeze(line == codec.FREEZE)
        for line in self._lines(self._menu):
            self._obey_menu(line)
        if self._read_axes(self._walk, self._walk_axes):
            self._walked = self.now
        self._read_axes(self._head, self._head_axes)
        self._sensors_on |= codec.START_SENSORS in self._state.read()
        self._regions.read()
        self._move(dt)
        self._stream(dt)

    def _lines(self, port: TcpPort) -> list[bytes]:
        *lines, self._unread[port] = (self._unread[port] + b"".join(port.read())).split(b"\n")
        return [line + b"\n" for line in lines]

    def _read_axes(self, port: TcpPort, axes: dict[int, float]) -> bool:
        data = self._unread[port] + b"".join(port.read())
        whole = len(data) - len(data) % codec.COMMAND.size
        self._unread[port] = data[whole:]
        for letter, value in codec.COMMAND.iter_unpack(data[:whole]):
            if letter[0] in axes:
                axes[letter[0]] = value
        return whole > 0

    def _freeze(self, frozen: bool) -> None:
        if frozen != self.frozen:
            self._estop.write(b"on\n" if frozen else b"off\n")
        self.frozen = frozen

    def _obey_menu(self, line: bytes) -> None:
        words = line.decode(errors="replace").removeprefix(codec.EDITOR).split()
        if line == codec.HELLO:
            self._menu.write(b"hello\n1\n")
        elif line == b"!reset\n":
            self._editor_holds = None
        elif line.startswith(b"!set "):
            self._settings.add(line)
        elif line == codec.select("Posture Editor"):
            self._editor_holds = {*codec.LEGS, *codec.NECK}
        elif line.startswith(b"!select "):
            self._switch_service(line)
        elif self._editor_holds is not None:
            match words:
                case ["Weights", joint, "0"] if self.frozen:
                    self._editor_holds.discard(joint)
                case [joint, angle] if joint in self._posture and not self.frozen:
                    self._posture[joint] = float(angle)
                case ["!refresh"]:
                    self.world.set_posture(list(self._posture.values()))
                    self._menu.write(MENU_DUMP * 130)

    def _switch_service(self, line: bytes) -> None:
        for name, port in self._services.items():
            if line == codec.select(name):
                self._running.add(name)
                port.plug()
            elif line == codec.select(f"#{name}"):
                self._running.discard(name)
                port.unplug()
                if isinstance(port, UdpPort):
                    port.peer = None
                self._sensors_on &= port is not self._state
        self._menu.write(MENU_DUMP)

    def _move(self, dt: float) -> None:
        expired = self.now - self._walked > WALK_TIMEOUT
        walk = [0.0] * 3 if expired else _scaled(list(self._walk_axes.values()), WALK)
        if codec.NO_WALK_RAMP not in self._settings:
            walk = [
                approach(rate, asked, axis.high * dt / WALK_RAMP)
                for rate, asked, axis in zip(self._gait, walk, WALK, strict=True)
            ]
        self._gait = walk
        if self.frozen or self._editor_holds:
            self._coast(dt)
        else:
            head = _scaled([clip(share, -1, 1) for share in self._head_axes.values()], HEAD)
            self.world.advance(walk, head, dt)

    def _stream(self, dt: float) -> None:
        time = round(self.uptime * 1000)
        self._state_due += dt
        if self._state_due >= STATE_PERIOD:
            self._state_due %= STATE_PERIOD
            state = self._state_text(time) if self._sensors_on else b""
            self._emit(self._state, _blank_picture(time) + state)
        self._camera_due += dt
        if self._camera_due > CAMERA_PERIOD - 1e-9:
            self._camera_due = (self._camera_due + 1e-9) % CAMERA_PERIOD
            if codec.REGIONS_OVER_UDP in self._settings and (regions := self.world.look()):
                self._emit(self._regions, _region_frame(time, *regions))

    def _state_text(self, time: int) -> bytes:
        *joints, chest = self.world.feel()
        rows = {
            "outputs": [0] * 12 + joints + [0] * 29,
            "buttons": [0, 0, 0, 0, 0, int(self.button), 0, 0, 0, 1],
            "sensors": [500, 1500, chest * 1000, 0, 0, -9.8, 0.75, 31.5, 1650, 7.875, -1200],
            "pidduties": [0] * 18,
        }
        lines = "".join(f"{key} = {' '.join(f'{v:g}' for v in row)}\n" for key, row in rows.items())
        return codec.text(f"#POS\ncondensed ERS-7\nmeta-info = {time} {time // 8}\n{lines}#END\n")


def _scaled(shares: Sequence[float], axes: Sequence[Actuator]) -> list[float]:
    return [s * (axis.high if s > 0 else -axis.low) for s, axis in zip(shares, axes, strict=True)]


def _header(time: int, body: bytes, count: int) -> bytes:
    image = codec.IMAGE + struct.pack("<6I", 1, 1, WIDTH, HEIGHT, time, time // 33)
    layer = codec.LAYER + struct.pack("<4I", WIDTH, HEIGHT, 4, 0)
    return image + layer + body + struct.pack("<I", count)


def _blank_picture(time: int) -> bytes:
    """The driver reads no pixels, but must find the state that follows them."""
    rows = struct.pack("<BHH", 0, 0, WIDTH) * HEIGHT
    return _header(time, codec.text("RLEImage"), HEIGHT) + rows + bytes(4)


def _region_frame(time: int, ball: Region | None, goal: Region | None) -> bytes:
    seen = {codec.COLOURS["pink"]: ball, codec.COLOURS["yellow"]: goal}
    frame = _header(time, codec.REGION_BODY, 7)
    for colour in range(7):
        region, area = seen.get(colour), 0
        frame += struct.pack("<i", region is not None)
        if region:
            x, y, area = region[0], region[1], round(region[2])
            frame += codec.REGION.pack(colour, int(x), int(y), int(x), int(y), x, y, area, 0)
        frame += struct.pack("<iif", 8, area, 0.75)
    return frame + bytes(4)
