"""The ERS-7's channels, the same for the robot and its simulation.

A blob is x, y and size: its centre from -1 to 1 across the image, positive to the left and up like
the neck's joints, and the square root of the share of the image that it covers. NaN is not seen.
"""

from math import nan, radians, sqrt

from ..interface import Actuator, Body, Sensor

STATE_PERIOD, CAMERA_PERIOD = 0.032, 1 / 30  # s
WIDTH, HEIGHT = 208, 160  # px
CHEST_NEAR, CHEST_FAR = 0.1, 0.9  # m
JOINT_PLAY = 0.35  # rad that a measured joint may lie outside its commanded range

Blob = tuple[float, float, float]
UNSEEN: Blob = (nan, nan, nan)


def _joint(name: str, low: float, high: float, speed: float) -> Actuator:
    return Actuator(name, "rad", radians(low), radians(high), speed, "position")


WALK = (
    Actuator("speed", "m/s", -0.156, 0.160, max_change=0.5),
    Actuator("strafe", "m/s", -0.103, 0.103, max_change=0.5),  # to the left
    Actuator("turn", "rad/s", -2.03, 2.03, max_change=6.0),
)
HEAD = (
    _joint("head_tilt", -75, 0, 3.19),
    _joint("head_pan", -88, 88, 5.78),
    _joint("head_nod", -15, 45, 5.78),
)
POSED = (
    _joint("tail_tilt", 5, 60, 3.0),  # positive lowers it
    _joint("tail_pan", -45, 45, 3.0),  # to the robot's right
    _joint("mouth", -55, -3, 3.0),  # positive closes it
)
BODY = Body(
    "aibo",
    sensors=(
        *(
            Sensor(
                joint.name, "rad", STATE_PERIOD, 1, joint.low - JOINT_PLAY, joint.high + JOINT_PLAY
            )
            for joint in HEAD + POSED
        ),
        Sensor("chest", "m", STATE_PERIOD, low=0.0, high=2.0),
        Sensor("ball", "image", CAMERA_PERIOD, size=3, low=-1.0, high=1.0, gaps=True),
        Sensor("goal", "image", CAMERA_PERIOD, size=3, low=-1.0, high=1.0, gaps=True),
    ),
    actuators=WALK + HEAD + POSED,
)
STATE_SENSORS = 7  # those before the blobs, each one number


def blob(x: float, y: float, area: float, width: int = WIDTH, height: int = HEIGHT) -> Blob:
    """From pixels, counted from the top left."""
    return 1 - (2 * x + 1) / width, 1 - (2 * y + 1) / height, sqrt(area / (width * height))
