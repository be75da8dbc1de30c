"""Drive a path once from the start mark, and it becomes the lane to follow."""

from cmath import rect

import numpy as np

from ...drivers.ground import Pose
from ...drivers.interface import Body, Vector
from ...drivers.sim.track import Track
from .follower import STATIONS, Follower
from .mapped import END_ZONE, MappedTask
from .spec import RATE
from .task import STANDING_SPEED, Site

CRUISING = 0.9  # of the top speed asked in the first or last stretch
AIM = int(np.abs(STATIONS - 1.2).argmin())  # the station that a driver steers for
SWING = 0.5  # rad
GOLDEN = (5**0.5 - 1) / 2  # its multiples spread evenly, whichever frames the model keeps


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

        `speeds` are those asked. Pulling away, reversing and the final stop would be taken for
        what to do on any stretch of that shape.
        """
        follower = Follower(track)
        observations = np.full((len(poses), len(self.spec.features)), np.nan)
        first, stop = _run_up(poses, speeds), len(poses) - _run_up(poses[::-1], speeds[::-1])
        # The learner pairs an action with an earlier sight. But on the path that it made, each
        # action was right just where it was given, and sooner would cut the corners.
        lead = round(self.spec.reaction * RATE)
        for tick in range(first, stop):
            seen = min(tick + lead, len(poses) - 1)
            middle = follower.middle(Pose(*poses[seen].tolist()))
            observation = self.lane_observation(sensors[tick], _swung(middle, tick))
            if observation is not None and min(speeds[tick], observation[0]) > -STANDING_SPEED:
                observations[tick] = observation
        return observations


def _swung(middle: list[complex], tick: int) -> list[complex]:
    """The lane, turned about the point that the teacher was steering for.

    The drive that makes a route is never off it, so it shows no way back. But the teacher's action
    would have served for any lane through that point.
    """
    if not middle:
        return middle
    swing = rect(1.0, SWING * (2 * (tick * GOLDEN % 1) - 1))
    return [middle[AIM] + (point - middle[AIM]) * swing for point in middle]


def _run_up(poses: Vector, speeds: Vector) -> int:
    """How many ticks the teacher took to get up to speed."""
    driven = np.cumsum(np.hypot(*np.diff(poses[:, :2], axis=0, prepend=poses[:1, :2]).T))
    early = speeds[: np.searchsorted(driven, END_ZONE) + RATE]
    return int((early >= CRUISING * early.max()).argmax())
