"""What every body offers the controller: named channels in SI units, `sense` and `command`."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from math import inf, remainder, tau
from typing import Literal

import numpy as np
from numpy.typing import NDArray

Vector = NDArray[np.float64]

TOO_CLOSE = 0.01  # m; stands for -inf, which is how ROS says "too close to measure"


@dataclass(frozen=True)
class Laser:
    """Where the beams of a planar scanner point, in the robot's frame: x ahead and y left."""

    first: float  # rad to the left of straight ahead, of the first beam
    step: float  # rad from each beam to the next; negative if they run clockwise
    reach: float  # m
    radius: float  # m; a circle this large about the turning centre holds the whole robot
    x: float = 0.0  # m from the turning centre to the scanner
    y: float = 0.0

    def angles(self, beams: int) -> Vector:
        return self.first + self.step * np.arange(beams, dtype=np.float64)

    def faces(self, bearing: float, beams: int) -> bool:
        middle = self.first + self.step * (beams - 1) / 2
        return abs(remainder(bearing - middle, tau)) <= abs(self.step) * (beams + 1) / 2

    def returns(self, ranges: Vector) -> Vector:
        """Ranges with NaN for every way of saying "no return": 0, infinity or past the reach."""
        ranges = np.where(ranges == -inf, TOO_CLOSE, ranges)
        return np.where((ranges > 0) & (ranges <= self.reach), ranges, np.nan)

    def points(self, ranges: Vector) -> NDArray[np.complexfloating]:
        """What one scan hit, as x + iy."""
        points = ranges * np.exp(1j * self.angles(len(ranges))) + complex(self.x, self.y)
        return points[np.isfinite(ranges)]


@dataclass(frozen=True)
class Sensor:
    """`size` numbers that arrive together every `period` seconds."""

    name: str
    unit: str
    period: float
    size: int = 1
    low: float = -inf  # a value outside low..high is impossible, and stops the robot
    high: float = inf
    gaps: bool = False  # NaN means "nothing seen", like a laser beam with no return
    laser: Laser | None = None  # then the numbers are its ranges


@dataclass(frozen=True)
class Actuator:
    """One commanded number. Stopping brings a rate to zero and holds the other kinds."""

    name: str
    unit: str
    low: float
    high: float
    max_change: float  # per second
    kind: Literal["rate", "position", "discrete"] = "rate"


@dataclass(frozen=True)
class Body:
    """A robot's channels.

    A ground base names its actuators `speed` (m/s, forward) and `turn` (rad/s, to the left),
    measures both under the same names, and gives `pose` (x, y, heading) by odometry. A position
    actuator has a sensor of its own name.
    """

    name: str
    sensors: tuple[Sensor, ...]
    actuators: tuple[Actuator, ...]

    @cached_property
    def slots(self) -> dict[str, slice]:
        """Where each sensor lies in `Reading.values`."""
        ends = accumulate(sensor.size for sensor in self.sensors)
        return {
            sensor.name: slice(end - sensor.size, end)
            for sensor, end in zip(self.sensors, ends, strict=True)
        }

    @property
    def width(self) -> int:
        return sum(sensor.size for sensor in self.sensors)

    @property
    def lasers(self) -> list[tuple[Sensor, Laser]]:
        return [(each, each.laser) for each in self.sensors if each.laser]


@dataclass(slots=True)
class Reading:
    """The newest value of every sensor. A driver may reuse it; it is good until the next tick."""

    values: Vector  # all sensors end to end, as `Body.slots` says
    stamps: list[float]  # per sensor, the `now` at which it last arrived; -inf if it never has
    fault: str | None = None  # why the base cannot be driven, in words for the teacher
    battery: float | None = None  # 0 to 1
    epoch: int = 0  # goes up when odometry lost its frame, as when the base rebooted
    button: bool = False  # true while the start/stop button on the robot is held down


class Driver(ABC):
    """One body. Each tick calls `sense`, then `command`; neither ever blocks.

    Trouble on the wire is a `Reading.fault`, never an exception, and the driver reconnects by
    itself. `now` is the tick's monotonic clock, in seconds.
    """

    body: Body

    @abstractmethod
    def sense(self, now: float) -> Reading: ...

    @abstractmethod
    def command(self, values: Vector, now: float) -> None:
        """Send one value per actuator, already finite and inside its limits."""

    @abstractmethod
    def halt(self) -> None:
        """Ask for zero motion at once, without cutting torque. Safe from any thread."""

    def close(self) -> None:
        """Leave the body stopped and release its connection."""
        self.halt()


@dataclass(frozen=True)
class Placement:
    """Where to stand a simulated robot, at rest."""

    along: float = 0.0  # share of the track, from its first point
    track: Vector | None = None  # centreline rows of x, y; None is the world's own track
    closed: bool = True


class Simulator(Driver):
    """A simulated body. Its time moves by one tick of 1/30 s on each `command`."""

    @abstractmethod
    def place(self, placement: Placement) -> None: ...

    @abstractmethod
    def scenery(self) -> dict[str, Vector]:
        """Named lines, as rows of x, y, that a person standing by would see."""
