"""What wheeled bases share: their channels, and odometry that never jumps."""

from cmath import rect
from math import remainder, tau

from .interface import Actuator, Body, Sensor

TICK = 1 / 30  # s
MAX_SPEED, MAX_TURN = 12.0, 12.0  # m/s and rad/s that no base reaches
SLACK = 0.03  # m and rad: rounding, and the sway of a balancing base
MAX_GAP = 0.25  # s between readings over which the path is still known


def odometry_sensors(period: float) -> tuple[Sensor, ...]:
    return (
        Sensor("speed", "m/s", period, low=-MAX_SPEED, high=MAX_SPEED),
        Sensor("turn", "rad/s", period, low=-MAX_TURN, high=MAX_TURN),
        Sensor("pose", "m, m, rad", period, size=3),
    )


def ground_body(name: str, speed: float, turn: float, acceleration: float = 2.0) -> Body:
    return Body(
        name,
        sensors=odometry_sensors(TICK),
        actuators=(
            Actuator("speed", "m/s", -speed, speed, max_change=acceleration),
            Actuator("turn", "rad/s", -turn, turn, max_change=4.0),
        ),
    )


def arc(distance: float, turn: float) -> complex:
    """Where a short arc ends, as forward + i * left of where it began."""
    return rect(distance, turn / 2)


def odometry_fault(shift: complex, turn: float, dt: float, max_gap: float = MAX_GAP) -> str | None:
    """Why a step measured over `dt` seconds cannot be added to the pose, if it cannot."""
    if not (abs(shift) <= SLACK + MAX_SPEED * dt and abs(turn) <= SLACK + MAX_TURN * dt):
        return "the base's odometry jumped"
    if dt > max_gap and max(abs(shift), abs(turn)) > SLACK:
        return "the base moved while it was not heard, so its position is lost"
    return None


class Pose:
    def __init__(self, x: float = 0.0, y: float = 0.0, heading: float = 0.0) -> None:
        self.position, self.heading = complex(x, y), heading

    @property
    def values(self) -> tuple[float, float, float]:
        return self.position.real, self.position.imag, self.heading

    def advance(self, shift: complex, turn: float) -> None:
        self.position += shift * rect(1.0, self.heading)
        self.heading = remainder(self.heading + turn, tau)

    def local(self, point: complex) -> complex:
        """A point of the plane, as forward + i * left of this pose."""
        return (point - self.position) * rect(1.0, -self.heading)


def clip(value: float, low: float, high: float) -> float:
    return low if value < low else high if value > high else value


def approach(value: float, target: float, step: float) -> float:
    return clip(target, value - step, value + step)
