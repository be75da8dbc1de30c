"""From the poses of one demonstration to the route that it drove."""

import math
from dataclasses import dataclass

import numpy as np

from ...drivers.ground import Pose
from ...drivers.interface import Vector
from ...drivers.sim.track import MAX_LENGTH, STATION_SPACING, Points, as_rows

ON_THE_MARK = 0.5  # m within which a route must begin
SHORTEST = 2.0  # m
SHORTEST_LOOP = 6.0  # m
LOOP_GAP = 1.0  # m between a loop's end and its beginning, by odometry
LOOP_ANGLE = math.radians(45)
OVERSHOOT = 10  # points that a loop may run on past its beginning
BLEND = 15  # points over which a loop's gap is closed


@dataclass(frozen=True)
class Survey:
    points: Vector  # rows of x, y
    closed: bool


def survey(poses: Vector) -> Survey | None:
    """None unless the poses, in the start mark's frame, begin on the mark and go somewhere."""
    if math.hypot(*poses[0, :2]) > ON_THE_MARK:
        return None
    points = _stations(poses)
    length = np.abs(np.diff(points)).sum()
    if not SHORTEST <= length < MAX_LENGTH / 2:
        return None
    loop = _loop(points) if length >= SHORTEST_LOOP else None
    return Survey(as_rows(points if loop is None else loop), loop is not None)


def _stations(poses: Vector) -> Points:
    """Evenly spaced points of the path. Backing up rubs out what was backed over."""
    points = [complex(*poses[0, :2])]
    pose = Pose()
    for row in poses.tolist():
        last, pose = pose, Pose(*row)
        if last.local(pose.position).real < 0:
            while len(points) > 1 and pose.local(points[-1]).real > 0:
                points.pop()
        elif abs(behind := pose.local(points[-1])) >= STATION_SPACING and behind.real < 0:
            points.append(pose.position)
    if len(points) > 1:
        points[-1] = pose.position
    return np.array(points)


def _loop(points: Points) -> Points | None:
    """The points of one lap, if the path ends by running into its own beginning."""
    steps = np.diff(points)
    reach = min(OVERSHOOT, len(points) // 3)
    meets = np.abs(points[:reach] - points[-1]).argmin()
    if abs(points[meets] - points[-1]) > LOOP_GAP:
        return None
    if abs(np.angle(steps[-1] / steps[meets])) > LOOP_ANGLE:
        return None
    forward = steps[0] / abs(steps[0])
    local = (points - points[0]) / forward
    behind = np.flatnonzero(local.real[-2 * reach :] < -STATION_SPACING / 2)
    if not len(behind):
        return None
    last = len(points) - 2 * reach + behind[-1]
    # An arc from the last point to the first leaves both at the same angle to its chord.
    gap = local[last].imag - local[last].real * math.tan(np.angle(steps[last - 1] / forward) / 2)
    # The rest stays as driven, because a wheel's bias repeats and then cancels.
    share = np.clip(1 - np.arange(last, -1, -1) / min(BLEND, last), 0, 1)
    return points[: last + 1] - 1j * forward * gap * share**2 * (3 - 2 * share)
