"""An RMP with CCU firmware on a loopback UDP port."""

from struct import pack, unpack

from ..emulator import Emulator
from ..emulator_ports import LOOPBACK, UdpPort
from ..ground import clip
from ..sim.plane import WHEEL_GAP, Plane
from . import codec

_LIMITS = (2.2352, 3.923, 3.923, 3.923, 0.1962, 3.0, 28.274, 0.483616, 0.5842, WHEEL_GAP, 24.2667)
_FLAGS = (257, 0, codec.PORT, 0, 0, 0xFFFFFFFF, 0xFFFFFFFF, 0xFFFFFFFF, 0)
SPEED_LIMIT, TURN_LIMIT = 1, 6
START_TIME = 0.2  # s


class RmpUdpEmulator(Emulator):
    """It speaks only when spoken to, and keeps its last command for ever.

    Tests may set `settings` (by code; they outlive a reboot), `state`, `faults` (item 0) and `v3`,
    and read `fallen`. State 5 is taken to be balance.
    """

    def __init__(self, world: Plane | None = None) -> None:
        self.world = world or Plane()
        self.settings: dict[int, float] = dict(enumerate((*_LIMITS, *_FLAGS), start=1))
        self.faults, self.v3, self.fallen = 0, False, False
        self._port = UdpPort()
        self.spec = f"rmp-udp:{LOOPBACK}:{self._port.number}"
        super().__init__(self._port)

    @property
    def moving(self) -> bool:
        return any(self._command)

    def _power_on(self) -> None:
        self.state = 0
        self._command = (0.0, 0.0)
        self._reply_with_settings = False
        self._origin = self.world.rolled, self.world.turned

    def _coast(self, dt: float) -> None:
        self.world.advance(0.0, 0.0, dt)

    def _serve(self, dt: float) -> None:
        if (self.state == 0 and self.uptime > START_TIME) or self.faults & codec.KILL_SWITCH:
            self.state = codec.STANDBY
        requests = [each for each in self._port.read() if len(each) == 12 and codec.intact(each)]
        if self.v3:
            if codec.V3_POLL in requests:
                self._emit(self._port, codec.seal(bytes(codec.V3_REPLY_SIZE - 2)))
            return
        replies = [self._obey(request) for request in requests]
        speed, turn = self._command if self.state > codec.STANDBY else (0.0, 0.0)
        speed *= self.settings[SPEED_LIMIT]
        if int(self.settings[codec.SET_OPTIONS]) & codec.ACCELERATION_INPUT:
            speed = self.world.speed + speed * dt
        self.world.advance(speed, -turn * self.settings[TURN_LIMIT], dt)
        for with_settings in replies:
            self._emit(self._port, self._stored() if with_settings else self._feedback())

    def _obey(self, request: bytes) -> bool:
        """Returns whether the reply is to hold the settings."""
        identifier, code, value = unpack(">HII2x", request)
        if identifier == codec.MOTION:
            forward, right = unpack(">2xff2x", request)
            self._command = clip(forward, -1, 1), clip(right, -1, 1)
        elif identifier == codec.CONFIGURE:
            if code == codec.REPLY_WITH_SETTINGS:
                self._reply_with_settings = bool(value)
            elif code == codec.SET_MODE and self.state:
                self.fallen |= self.state == codec.BALANCE_OR_DISABLED
                self.state = codec.TRACTOR if value == codec.REQUEST_TRACTOR else codec.STANDBY
            elif code in self.settings:
                self.settings[code] = (
                    value if code > len(_LIMITS) else unpack(">f", request[6:10])[0]
                )
        return self._reply_with_settings

    def _stored(self) -> bytes:
        return codec.seal(codec.SETTINGS.pack(*self.settings.values())[:-2])

    def _feedback(self) -> bytes:
        world, settings = self.world, self.settings
        forward = world.rolled - self._origin[0]
        spin = (world.turned - self._origin[1]) * WHEEL_GAP / 2
        feedback = codec.Feedback(
            *(self.faults, self.uptime, self.state, 0, 87.5, world.speed, -world.turn),
            *(forward + spin, forward - spin, forward),
            *(settings[SPEED_LIMIT], settings[TURN_LIMIT], WHEEL_GAP),
        )
        items = dict(zip(codec.ITEMS, feedback, strict=True))
        bitmaps = tuple(int(settings[codec.SET_FIRST_BITMAP + i]) for i in range(4))
        selected = codec.selected_items(bitmaps)
        layout = "".join(codec.ITEMS.get(item, "I") for item in selected)
        return codec.seal(pack(f">{layout}2x", *(items.get(item, 0) for item in selected)))
