"""Drives a CCU base. It may keep its last command for ever, so every wait is filled with stops."""

from collections.abc import Callable
from ipaddress import ip_address
from struct import Struct

from ..ground import arc, clip, ground_body
from ..real import GARBLED, RealDriver
from ..wire import resolve, udp_wire
from . import codec

STOP = codec.encode_motion(0.0, 0.0)
AT_REST = 0.01  # m/s and rad/s


class RmpUdp(RealDriver):
    def __init__(
        self, address: str, local_port: int | None = None, balancing: bool = False
    ) -> None:
        """With `balancing`, state 5 means balance and not disabled, and no mode is requested."""
        host, port = resolve(address, codec.PORT)
        if local_port is None:
            local_port = 0 if ip_address(host).is_loopback else codec.PORT
        unanswered = f"no RMP with CCU firmware answers at {host}:{port}"
        super().__init__(udp_wire((host, port), local_port), STOP, unanswered)
        self._balancing = balancing
        self._is_v3 = self._stop_was_last = False
        self._start_over()

    def _start_over(self) -> None:
        self._layout: Struct | None = None
        self._feedback: codec.Feedback | None = None
        self._request: bytes | None = codec.encode_setting(codec.REPLY_WITH_SETTINGS, 1)

    def _receive(self, now: float) -> None:
        for reply in self._wire.read():
            if settings := codec.decode_settings(reply):
                self._configure(settings)
            elif self._layout and (feedback := codec.decode_feedback(reply, self._layout)):
                self._take(feedback, now)
            elif len(reply) == codec.V3_REPLY_SIZE and codec.intact(reply):
                self._is_v3 = True
            elif not codec.is_whole_reply(reply):
                self._note(GARBLED, now)
            elif self._layout:  # its bitmaps are not those we read
                self._start_over()

    def _configure(self, settings: codec.Settings) -> None:
        """Ask for the first stored setting that must change or, if none must, for feedback."""
        if not self._reading.stamps:
            speed, acceleration, turn = (round(limit, 4) for limit in settings[:3])
            self._declare(ground_body("rmp-udp", speed, turn, min(acceleration, 2.0)))
        # With acceleration as its input, the base would take our stop to mean "keep going".
        options = settings.options & ~codec.ACCELERATION_INPUT | codec.LINEAR_YAW
        changes = [(codec.SET_OPTIONS, options)] if options != settings.options else []
        for i, needed in enumerate(codec.split_bitmaps(codec.NEEDED)):
            if needed & ~settings.bitmaps[i]:
                changes.append((codec.SET_FIRST_BITMAP + i, settings.bitmaps[i] | needed))
        self._layout = None if changes else codec.feedback_layout(settings.bitmaps)
        self._feedback = None
        code, value = changes[0] if changes else (codec.REPLY_WITH_SETTINGS, 0)
        self._request = codec.encode_setting(code, value)

    def _take(self, feedback: codec.Feedback, now: float) -> None:
        if not self._accept(feedback.uptime, now):
            return
        self._feedback, self._request = feedback, None
        if feedback.state == codec.STANDBY and not (self._balancing or _complaint(feedback)):
            self._request = codec.encode_setting(codec.SET_MODE, codec.REQUEST_TRACTOR)
        counters = feedback.forward, feedback.right_wheel - feedback.left_wheel
        if self._odometer:
            turn = (counters[1] - self._odometer[1]) / feedback.track
            self._travel(arc(counters[0] - self._odometer[0], turn), turn, self._clock.step, now)
        self._odometer = counters
        self._reading.values[:] = feedback.speed, -feedback.turn_right, *self._pose.values
        self._reading.stamps = [now] * 3
        self._reading.battery = clip(feedback.battery_percent / 100, 0.0, 1.0)

    def _base_fault(self, now: float) -> str | None:
        if self._feedback is None:
            return "the base is being set up"
        state = self._feedback.state
        if complaint := _complaint(self._feedback):
            return complaint
        if state == codec.TRACTOR or (state == codec.BALANCE_OR_DISABLED and self._balancing):
            return None
        if state == codec.BALANCE_OR_DISABLED:
            return "the base is disabled or balancing; if it is balancing, add ?balancing=1"
        if state == codec.STANDBY:
            return "the base is in standby; if it stays so, disconnect any other controller"
        return f"the base is starting or shutting down (state {state})"

    def _send(self, values: list[float] | None, now: float) -> None:
        message, limits = STOP, self._feedback
        if self._request and self._stop_was_last:
            message = self._request
        elif values and limits and not self._request:
            message = codec.encode_motion(
                values[0] / limits.speed_limit, values[1] / limits.turn_limit
            )
        self._stop_was_last = message == STOP
        self._wire.write(message)

    def _give_up(self, pause: Callable[[], float]) -> None:
        self._wire.write(codec.V3_POLL)
        for _ in range(3):
            self._receive(pause())
        if self._is_v3:
            raise OSError("this RMP runs V3 firmware; only the stock (CCU) firmware is supported")
        super()._give_up(pause)

    def _disconnect(self) -> None:
        # Standby cuts the torque, so only a base that is standing on its wheels gets it.
        last = self._feedback
        if last and last.state == codec.TRACTOR and not self._balancing:
            at_rest = max(abs(last.speed), abs(last.turn_right)) < AT_REST
            if at_rest:
                self._wire.write(codec.encode_setting(codec.SET_MODE, codec.REQUEST_STANDBY))
        super()._disconnect()


def _complaint(feedback: codec.Feedback) -> str | None:
    if feedback.faults & codec.KILL_SWITCH:
        return "the base's kill switch is pressed"
    if feedback.faults & codec.DECEL_SWITCH:
        return "the base's deceleration switch is pressed"
    if feedback.faults & codec.CRITICAL or feedback.fault_response:
        return f"the base reports fault {feedback.faults:#x}, response {feedback.fault_response:#x}"
    return None
