"""Drive along a lane of which the robot sees only border points (Argall et al., section 5)."""

from dataclasses import replace

from ...drivers.interface import Body, Vector
from ...drivers.sim.track_file import read_track
from .driving import LaneTask
from .lane import LaneMemory, midpoints, seen_points
from .mapped import MappedTask
from .task import Site, Task

POOLED = 0.4  # steering is nearly linear, so many neighbours can outweigh a wrong piece of advice


def racetrack(body: Body, site: Site) -> Task:
    """By the borders that the robot sees or, given a centreline, by its pose fix."""
    if site.centreline is None:
        task = RacetrackTask(body, site)
    else:
        task = MappedTask(body, site, "racetrack", marks=())
        task.require("racetrack with a centreline", "fix")
        task.blindness = "off the track"
        task.follow(read_track(site.centreline))
    task.spec = replace(task.spec, pooled=POOLED)
    return task


class RacetrackTask(LaneTask):
    blindness = "cannot see the track"

    def __init__(self, body: Body, site: Site) -> None:
        super().__init__(body, site, "racetrack")
        if "borders" not in body.slots:
            raise ValueError(
                f"racetrack needs a borders sensor, which {body.name} lacks, "
                "or a fix sensor and the centreline setting"
            )
        self._borders, self._progress = body.slots["borders"], body.slots.get("progress")
        if (self._borders.stop - self._borders.start) % 4:
            raise ValueError("the borders sensor must hold left x, y, right x, y for each pair")
        self._memory = LaneMemory()

    def observe(self, sensors: Vector) -> Vector | None:
        middle = midpoints(sensors[self._borders]).tolist()
        seen = [point for point in middle if point == point]  # not NaN
        return self.lane_observation(sensors, self._memory.complete(seen, *self.pose(sensors)))

    def scan(self, sensors: Vector) -> Vector:
        return seen_points(sensors[self._borders])

    def laps(self, sensors: Vector) -> float | None:
        return None if self._progress is None else float(sensors[self._progress.start])
