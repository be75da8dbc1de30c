"""A bag's scans as rows of one laser's beams, in the robot's frame."""

import math
from dataclasses import replace

import numpy as np

from ...drivers.interface import Laser, Sensor, Vector
from .bag import Scan

RADIUS = 0.3  # m. No bag tells it, and a live robot declares its own.
LEVEL = 0.9  # the least cosine of a scanner's tilt


def laser_of(scans: list[Scan], mount: Vector | None) -> tuple[Laser, int]:
    """By the first scan, as the ROS 2 node declares it; and the number of beams."""
    scan, (yaw, sense) = scans[0], facing(mount)
    reach = scan.reach
    if reach > 1e3:  # it states none
        reach = float(max(np.fmax.reduce(each.ranges, initial=1.0) for each in scans))
    laser = Laser(yaw + sense * scan.first, sense * scan.step, reach, RADIUS)
    if mount is not None:
        laser = replace(laser, x=float(mount[0, 3]), y=float(mount[1, 3]))
    return laser, max(scan.beams, 1)


def facing(mount: Vector | None) -> tuple[float, float]:
    """The scanner's yaw, and -1 if it hangs upside down."""
    if mount is None:
        return 0.0, 1.0
    if not abs(mount[2, 2]) >= LEVEL:
        raise ValueError("by its transforms, the laser does not scan level with the ground")
    return math.atan2(mount[1, 0], mount[0, 0]), math.copysign(1.0, mount[2, 2])


def facing_as(sensor: Sensor, scan: Scan) -> tuple[float, float]:
    """With no transforms to go by, a scanner like the skill's own is mounted like it."""
    assert sensor.laser
    if scan.beams == sensor.size and math.isclose(
        abs(scan.step / sensor.laser.step), 1, rel_tol=1e-3
    ):
        sense = math.copysign(1.0, scan.step * sensor.laser.step)
        return sensor.laser.first - sense * scan.first, sense
    return 0.0, 1.0


def beam_rows(scans: list[Scan], yaw: float, sense: float, sensor: Sensor) -> np.ndarray:
    """Each of the sensor's beams takes the range that was measured nearest to its angle."""
    assert sensor.laser
    rows = np.full((len(scans), sensor.size), np.nan, np.float32)
    angles = sense * (sensor.laser.angles(sensor.size) - yaw)
    geometry, beams, places = None, np.empty(0, int), np.empty(0, int)
    for row, scan in zip(rows, scans, strict=True):
        if geometry != (geometry := (scan.first, scan.step, len(scan.ranges))):
            turn = math.tau / abs(scan.step)  # in beams
            index = (angles - scan.first) / scan.step
            # A scan of a whole turn may measure one direction twice; each keeps its own beam.
            inside = (index > -0.5) & (index < scan.beams - 0.5)
            index = np.floor(np.where(inside, index + 0.5, (index + 0.5) % turn)).astype(int)
            places = np.flatnonzero(index < len(scan.ranges))
            beams = index[places]
        row[places] = scan.ranges[beams]
    rows[rows > sensor.laser.reach] = np.nan
    return rows
