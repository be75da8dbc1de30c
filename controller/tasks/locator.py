"""Where a ground base is: odometry, corrected by a pose fix if it has one, and the marks."""

import math
from collections.abc import Sequence

import numpy as np

from ...drivers.ground import Pose
from ...drivers.interface import Body, Vector
from ...drivers.sim.track import as_rows

FARTHEST_GOAL = 1000.0  # m
POINTER = 0.5  # m; a mark is drawn as a line this long, the way it faces

_ASK_FOR = {
    "fix": "there is no pose fix yet",
    "start": "there is no start mark; stand the robot on it and mark it",
    "goal": "there is no goal; set one",
}
_UNSET = math.nan, math.nan, math.nan


def seen_from(frame: Pose, pose: Pose) -> Pose:
    place = frame.local(pose.position)
    return Pose(place.real, place.imag, math.remainder(pose.heading - frame.heading, math.tau))


def moved(frame: Pose, step: Pose) -> Pose:
    """The inverse of `seen_from`."""
    pose = Pose(*frame.values)
    pose.advance(step.position, step.heading)
    return pose


class Locator:
    """`marks` lie in the frame of the fix, or else of odometry. So does `pose`, until there is a
    start mark: then it is in that mark's frame.
    """

    def __init__(self, body: Body, takes: tuple[str, ...], max_distance: float) -> None:
        self._odometry, self._fix = body.slots["pose"], body.slots.get("fix")
        if self._fix and self._fix.stop - self._fix.start != 3:
            raise ValueError("the fix sensor must have size 3: x, y and heading")
        self.takes = takes
        self.revision = 0  # goes up whenever a mark is set or lost
        self.pose = self._in_world = Pose()
        self._max_distance = max_distance
        self.forget()

    def forget(self) -> None:
        """Odometry has lost its frame, and with it all that was measured in that frame."""
        self.marks: dict[str, Pose] = {}
        self._anchor: tuple[Pose, Pose] | None = None  # the last fix, and odometry at that time
        self._position: complex | None = None
        self._driven = 0.0
        self.revision += 1

    def update(self, sensors: Vector) -> None:
        odometry = self._in_world = Pose(*sensors[self._odometry].tolist())
        if self._position is not None:
            self._driven += abs(odometry.position - self._position)
        self._position = odometry.position
        if self._fix:
            fix = Pose(*sensors[self._fix].tolist())
            # A source that has frozen repeats itself, so only a change counts as a new fix.
            repeated = self._anchor and fix.values == self._anchor[0].values
            if math.isfinite(sum(fix.values)) and not repeated:
                self._anchor, self._driven = (fix, odometry), 0.0
        if self._anchor:
            self._in_world = moved(self._anchor[0], seen_from(self._anchor[1], odometry))
        start = self.marks.get("start")
        self.pose = seen_from(start, self._in_world) if start else self._in_world

    @property
    def lacks(self) -> tuple[str, ...]:
        unfixed = ("fix",) if self._fix and not self._anchor else ()
        return (*unfixed, *(name for name in self.takes if name not in self.marks))

    @property
    def goal(self) -> Pose | None:
        """In the robot's frame."""
        goal = self.marks.get("goal")
        return goal and seen_from(self.pose, goal)

    @property
    def distance_left(self) -> float | None:
        return None if self.lacks else max(self._max_distance - self._driven, 0.0)

    @property
    def blocker(self) -> str | None:
        """Why the policy may not go by `pose`. Support cannot tell: it stays high under drift."""
        if lacks := self.lacks:
            return _ASK_FOR[lacks[0]]
        if self._driven < self._max_distance:
            return None
        what = "pose fix" if self._fix else "start mark" if "start" in self.takes else "goal"
        return f"odometry has drifted for {self._max_distance:g} m; it needs a new {what}"

    @property
    def record(self) -> list[float]:
        """The x, y and heading of each mark that it takes; NaN for one that is not set."""
        poses = [self.marks[name].values if name in self.marks else _UNSET for name in self.takes]
        return [value for pose in poses for value in pose]

    def mark(self, name: str, where: Sequence[float] = (0, 0, 0), relative: bool = True) -> None:
        """Put a mark `where`, as seen from the robot or, if not `relative`, as `pose` is."""
        if "fix" in self.lacks:
            raise ValueError(_ASK_FOR["fix"])
        if len(where) != 3:
            raise ValueError(f"the {name} needs three numbers: x, y and heading")
        step = Pose(*where) if relative else seen_from(self.pose, Pose(*where))
        if not math.hypot(*step.values[:2]) <= FARTHEST_GOAL:
            raise ValueError(f"the {name} must be within {FARTHEST_GOAL:g} m of the robot")
        self.marks[name] = moved(self._in_world, step)
        if name == "start":
            self.pose = seen_from(self.marks[name], self._in_world)
        if not self._fix:
            self._driven = 0.0
        self.revision += 1

    def scenery(self, world: dict[str, Vector]) -> dict[str, Vector]:
        lines = {name: rows[:, 0] + 1j * rows[:, 1] for name, rows in world.items()}
        marks = self.marks.copy()  # this runs beside the tick
        for name, mark in marks.items():
            lines[name] = mark.position + np.array([0, POINTER]) * np.exp(1j * mark.heading)
        frame = marks.get("start", Pose())
        turn = np.exp(-1j * frame.heading)
        return {name: as_rows((line - frame.position) * turn) for name, line in lines.items()}
