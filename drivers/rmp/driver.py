"""Drives a classic RMP in whichever mode its own buttons chose. It never changes the mode."""

from ..ground import arc, clip, ground_body
from ..real import GARBLED, RealDriver
from ..wire import serial_wire
from . import codec

TOP_TURN = 2.0  # rad/s
MIN_TURN_SCALE, MAX_TURN_SCALE = 200.0, codec.MAX_TURN_COUNTS / TOP_TURN
EMPTY_VOLTS, FULL_VOLTS = 66.0, 80.0
DEAF_COMMANDS = 15  # asking for motion, in a row, none of them echoed
STOP = codec.encode_command(0, 0)


class Rmp(RealDriver):
    def __init__(
        self,
        device: str,
        model: str | None = None,
        turn_scale: float = codec.DEFAULT_TURN_SCALE,
        gains: str | None = None,
    ) -> None:
        if model not in codec.MODELS:
            raise ValueError(
                f"say which RMP this is, as in rmp:{device}?model=200: it must be 50, 100 or 200, "
                "whose scales differ, and the base does not tell; for a 210, 220 or 440 use rmp-udp"
            )
        if not MIN_TURN_SCALE <= turn_scale <= MAX_TURN_SCALE:
            raise ValueError(f"turn_scale must be {MIN_TURN_SCALE:g} to {MAX_TURN_SCALE:g}")
        if gains not in (None, *codec.GAINS):
            raise ValueError(f"gains must be one of {', '.join(codec.GAINS)}, not {gains!r}")
        unanswered = f"no RMP answers on {device}; plug in USB first, then switch the base on"
        wrap = 2**16 * codec.CLOCK_TICK
        super().__init__(serial_wire(device, codec.BAUD), STOP, unanswered, wrap)
        self.turn_scale = turn_scale
        self._model = codec.MODELS[model]
        self._declare(ground_body(f"rmp{model}", self._model.top_speed, TOP_TURN))
        # The base multiplies commands by its scales, and may have kept another program's.
        scales = codec.SPEED_SCALE, codec.ACCELERATION_SCALE, codec.TURN_SCALE
        self._settings = [(scale, codec.FULL_SCALE) for scale in scales]
        if gains:
            self._settings.append((codec.GAIN_SCHEDULE, codec.GAINS.index(gains)))
        self._framer = codec.Framer()
        self._start_over()

    def _start_over(self) -> None:
        self._unsent = self._settings * 2  # the base acknowledges none of them
        self._latest: dict[int, codec.Words] = {}
        self._unechoed = 0

    def _receive(self, now: float) -> None:
        for frame in self._framer.feed(b"".join(self._wire.read())):
            identifier, words = codec.decode_status(frame)
            self._latest[identifier] = words
            # The clock comes in an earlier frame of the same cycle, and vouches for one position.
            if identifier == codec.POSITION and (speeds := self._latest.pop(codec.SPEEDS, None)):
                self._take(speeds, codec.counters(words), now)
        if self._framer.garbled:
            self._note(GARBLED, now)
        if mode := self._latest.get(codec.MODE):
            charge = (codec.battery_volts(mode) - EMPTY_VOLTS) / (FULL_VOLTS - EMPTY_VOLTS)
            self._reading.battery = clip(charge, 0.0, 1.0)

    def _take(self, speeds: codec.Words, counters: tuple[int, int], now: float) -> None:
        left, right, yaw_rate, ticks = speeds
        if not self._accept(ticks * codec.CLOCK_TICK, now):
            return
        model = self._model
        if self._odometer:
            distance = codec.signed(counters[0] - int(self._odometer[0]), 32) / model.per_metre
            turn = codec.signed(counters[1] - int(self._odometer[1]), 32) / model.per_radian
            self._travel(arc(distance, turn), turn, self._clock.step, now)
        self._odometer = counters
        speed = (codec.signed(left) + codec.signed(right)) / (2 * model.per_speed)
        turn_rate = codec.signed(yaw_rate) / codec.YAW_RATE_COUNTS
        self._reading.values[:] = speed, turn_rate, *self._pose.values
        self._reading.stamps = [now] * 3

    def _base_fault(self, now: float) -> str | None:
        unit, mode = self._latest.get(codec.UNIT), self._latest.get(codec.MODE)
        if unit and (faults := codec.unit_faults(unit)):
            return f"the base reports: {', '.join(faults)}"
        if self._unsent or not mode:
            return "the base is being set up"
        if mode[0] not in (1, 2):
            return "the base is disabled; choose tractor or balance with its buttons"
        if self._unechoed > DEAF_COMMANDS:
            self._raise_alarm("the base ignores commands; switch it off and on again", now)
            return self._alarm[0]
        return None

    def _send(self, values: list[float] | None, now: float) -> None:
        speed = turn = 0
        if values:
            speed = round(values[0] * self._model.per_speed)
            turn = round(values[1] * self.turn_scale * codec.cornering(speed))
        echo = self._latest.get(codec.ECHO)
        self._unechoed = self._unechoed + 1 if (speed or turn) and echo and not any(echo[:2]) else 0
        setting = self._unsent.pop() if self._unsent and self._in_touch else ()
        self._wire.write(codec.encode_command(speed, turn, *setting))
