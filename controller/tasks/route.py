"""Drive a path once from the start mark, and it becomes the lane to follow."""

import numpy as np

from ...drivers.ground import Pose
from ...drivers.interface import Body, Vector
from ...drivers.sim.track import Track
from .follower import Follower
from .mapped import END_ZONE, MappedTask
from .task import STANDING_SPEED, Site

CRUISING = 0.9  # of the top speed asked in the last stretch


class RouteTask(MappedTask):
    def __init__(self, body: Body, site: Site) -> None:
        super().__init__(body, site, "route", marks=("start",))
        self._max_stray = site.max_stray

    @property
    def blindness(self) -> str:  # type: ignore[override]
        if self._follower is None:
            return "there is no route; demonstrate it from the start mark"
        return "off the route"

    def is_teachable(self) -> bool:
        """The drive that makes the route may be of any length."""
        return super().is_teachable() if self._follower else not self._locator.lacks

    def track(self, points: Vector, closed: bool) -> Track:
        return Track(points, closed, self._max_stray, self._max_stray)

    def hindsight(self, track: Track, poses: Vector, sensors: Vector, speeds: Vector) -> Vector:
        """What the drive that made `track` would have observed of it; NaN where it teaches nothing.

        `speeds` are those asked. Reversing and the final stop are no part of following a lane.
        """
        follower = Follower(track)
        observations = np.full((len(poses), len(self.spec.features)), np.nan)
        for tick in range(_final_stop(poses, speeds)):
            middle = follower.middle(Pose(*poses[tick].tolist()))
            observation = self.lane_observation(sensors[tick], middle)
            if observation is not None and min(speeds[tick], observation[0]) > -STANDING_SPEED:
                observations[tick] = observation
        return observations


def _final_stop(poses: Vector, speeds: Vector) -> int:
    """The tick at which the teacher began to slow down for good."""
    driven = np.cumsum(np.hypot(*np.diff(poses[:, :2], axis=0, prepend=poses[:1, :2]).T))
    ending = np.where(driven >= driven[-1] - END_ZONE, speeds, -np.inf)
    return len(speeds) - int((ending >= CRUISING * ending.max())[::-1].argmax())
