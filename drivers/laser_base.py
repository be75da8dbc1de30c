"""The channels of a base with odometry and one laser, as the ROS 2 node declares them."""

from .ground import odometry_sensors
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
        *odometry_sensors(odometry_period),
        Sensor("laser", "m", scan_period, beams, gaps=True, laser=laser),
    )
    actuators = (
        Actuator("speed", "m/s", -speed, speed, max_change=1.0),
        Actuator("turn", "rad/s", -turn, turn, max_change=3.0),
    )
    return Body(name, sensors, actuators)
