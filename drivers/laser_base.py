"""The channels of a base with odometry and one laser, as the ROS 2 node declares them."""

from .ground import MAX_SPEED, MAX_TURN
from .interface import Actuator, Body, Laser, Sensor


def laser_body(
    name: str,
    laser: Laser,
    beams: int,
    speed: float = 0.5,
    turn: float = 1.5,
    odometry_period: float = 0.2,
    scan_period: float = 0.2,
) -> Body:
    sensors = (
        Sensor("speed", "m/s", odometry_period, low=-MAX_SPEED, high=MAX_SPEED),
        Sensor("turn", "rad/s", odometry_period, low=-MAX_TURN, high=MAX_TURN),
        Sensor("pose", "m, m, rad", odometry_period, size=3),
        Sensor("laser", "m", scan_period, beams, gaps=True, laser=laser),
    )
    actuators = (
        Actuator("speed", "m/s", -speed, speed, max_change=1.0),
        Actuator("turn", "rad/s", -turn, turn, max_change=3.0),
    )
    return Body(name, sensors, actuators)
