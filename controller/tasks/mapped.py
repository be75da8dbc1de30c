"""A lane that the robot cannot see, but knows from a map and its own pose."""

import math
from collections.abc import Sequence

from ...drivers.interface import Body, Vector
from ...drivers.sim.track import Track
from .driving import LaneTask
from .follower import Follower
from .locator import Locator
from .task import Lines, Site

BRAKING = 0.5  # of the base's acceleration limit, so that it has some in hand
BRAKING_DELAY = 0.4  # s for a command to take effect
AT_THE_END = 0.05  # m short of it
END_ZONE = 2.0  # m; a stop taught here would look like one on any straight


class MappedTask(LaneTask):
    """The end of an open lane is the task's business: it brakes there, whatever was taught."""

    def __init__(self, body: Body, site: Site, name: str, marks: tuple[str, ...]) -> None:
        super().__init__(body, site, name)
        self.locator = self._locator = Locator(body, marks, site.max_distance)
        self._follower: Follower | None = None
        self._tracks = self._marks_seen = 0

    def follow(self, track: Track | None) -> None:
        """Safe to call beside the tick."""
        self._follower = track and Follower(track)
        self._tracks += 1

    def observe(self, sensors: Vector) -> Vector | None:
        follower, locator = self._follower, self._locator
        if follower is None:
            return None
        if self._marks_seen != locator.revision:
            self._marks_seen, follower.lost = locator.revision, True
        middle = [] if locator.lacks else follower.middle(locator.pose)
        return self.lane_observation(sensors, middle)

    def scenery(self, world: Lines) -> Lines:
        follower = self._follower
        return super().scenery(world) | ({"route": follower.track.centreline} if follower else {})

    @property
    def scenery_revision(self) -> int:
        return super().scenery_revision + self._tracks

    def laps(self, sensors: Vector) -> float | None:
        follower = self._follower
        return follower.along / follower.track.length if follower else None

    def has_arrived(self, sensors: Vector) -> bool:
        return self._remaining() <= AT_THE_END

    def is_teachable(self) -> bool:
        return super().is_teachable() and self._remaining() > END_ZONE

    def pace(self, action: Sequence[float]) -> float:
        braking = BRAKING * self.spec.actions[0].max_change
        late = braking * BRAKING_DELAY
        allowed = math.sqrt(late**2 + 2 * braking * max(self._remaining(), 0.0)) - late
        return allowed / action[0] if action[0] > allowed else super().pace(action)

    def _remaining(self) -> float:
        follower = self._follower
        return follower.remaining if follower else math.inf
