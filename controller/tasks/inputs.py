"""The ready features of a declared task. Each reads many ticks at once, and keeps no state."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ...drivers.ground import Pose
from ...drivers.interface import Body, Sensor, Vector
from .actions import check_range, check_unit, flips
from .declaration import InputEntry, as_spelled, hint
from .driving import SPEEDS_EMPHASIS
from .lane import LANE_FEATURES, WIDEST, lane_shape, midpoints
from .locator import seen_from
from .positioning import FEATURES as GOAL_FEATURES
from .positioning import goal_features
from .spec import Action, Feature

MAX_SECTORS = 128
POWERS = np.arange(3, -1, -1)  # of x, in the border's cubic


class Facts(NamedTuple):
    """All that features may go by, with a row for each tick."""

    sensors: Vector
    previous: Vector  # the action applied on the tick before
    poses: Vector
    goals: Vector  # in the frame of the poses


Input = tuple[list[Feature], Callable[[Facts], Vector]]


@dataclass(frozen=True)
class Inputs:
    """Makes the features of one robot and its actions."""

    body: Body
    actions: tuple[Action, ...]
    mirror: bool

    def make(self, entry: InputEntry) -> Input:
        maker, keys = _KINDS[entry.kind]
        for key, value in vars(entry).items():
            if value is not None and key not in ("name", "kind", "emphasis", *keys):
                owners = " or ".join(kind for kind, (_, own) in _KINDS.items() if key in own)
                raise ValueError(f"{key} is for the kind {owners}, and its kind is {entry.kind}")
        features, read = maker(self, entry)
        if entry.emphasis is not None:
            if not 1e-3 <= entry.emphasis <= 1e3:
                raise ValueError("emphasis must be from 0.001 to 1000")
            features = [replace(each, emphasis=entry.emphasis) for each in features]
        return features, read

    def sensor(self, entry: InputEntry) -> Input:
        sensor = self._source(entry.source or entry.name)
        check_unit(entry.unit, sensor.unit)
        echoed = next((each for each in self.actions if each.name == sensor.name), None)
        usual = echoed or sensor
        low, high = (0.0, sensor.laser.reach) if sensor.laser else (usual.low, usual.high)
        missing = high if sensor.laser and entry.missing is None else entry.missing
        low = low if entry.low is None else entry.low
        high = high if entry.high is None else entry.high
        check_range(low, high)
        if entry.missing is not None and not low <= entry.missing <= high:
            raise ValueError("missing must be from low to high")
        if entry.index is not None and not 0 <= entry.index < sensor.size:
            raise ValueError(f"index must be from 0 to {sensor.size - 1}")
        indices = range(sensor.size) if entry.index is None else [entry.index]
        if self.mirror and len(indices) > 1:
            raise ValueError("with mirror on, give each number its own input, by index")
        given = bool(entry.flips) if entry.twin else entry.flips
        if given is None and echoed:
            given = echoed.flips
        mirrored = flips(given, sensor.name, self.mirror), entry.twin or ""
        names = [f"{entry.name} {i}" for i in indices] if len(indices) > 1 else [entry.name]
        emphasis = SPEEDS_EMPHASIS if echoed else None
        features = [Feature(name, sensor.unit, low, high, emphasis, *mirrored) for name in names]
        start = self.body.slots[sensor.name].start + indices[0]

        def read(facts: Facts) -> Vector:
            values = facts.sensors[:, start : start + len(indices)]
            return values if missing is None else np.where(np.isnan(values), missing, values)

        return features, read

    def action(self, entry: InputEntry) -> Input:
        names = [each.name for each in self.actions]
        if (name := as_spelled(entry.source or entry.name, names)) not in names:
            raise ValueError(f"source: the task has no action {name!r:.40}; {hint(name, names)}")
        column = names.index(name)
        action = self.actions[column]
        # State echoes its action too, so the data would weigh it above all else; but it must count.
        emphasis = 1.0 if action.internal else SPEEDS_EMPHASIS
        feature = Feature(entry.name, action.unit, action.low, action.high, emphasis, action.flips)
        return [feature], lambda facts: facts.previous[:, column : column + 1]

    def sectors(self, entry: InputEntry) -> Input:
        """The nearest return in each sector, which is what survives when most beams are missing."""
        sensor = self._source(entry.source or "laser")
        if not (laser := sensor.laser):
            raise ValueError(f"source: {sensor.name} is not a laser")
        far = laser.reach if entry.high is None else entry.high
        if not 0 < far < 1e6:
            raise ValueError("high must be a distance above 0")
        edges = _edges(list(entry.degrees or ()), 1 if entry.count is None else entry.count)
        if self.mirror and not np.allclose(edges, -edges[::-1]):
            raise ValueError("with mirror on, degrees must be the same to the left and right")
        # Rounded, so that a beam on an edge falls on the same side in float32 as in float64.
        past_first = np.round(np.degrees(laser.angles(sensor.size)) - edges[0], 3) % 360
        beams = []
        for right, left in pairwise(edges):
            inside = (right - edges[0] <= past_first) & (past_first <= left - edges[0])
            beams.append(np.flatnonzero(inside) + self.body.slots[sensor.name].start)
            if not inside.any():
                raise ValueError(f"degrees: the laser has no beam from {right:g} to {left:g}")
        columns, starts = np.concatenate(beams), np.cumsum([0, *map(len, beams[:-1])])
        names = [f"{entry.name} {(a + b) / 2 + 0.0:.4g}" for a, b in pairwise(edges.round(6))]
        twins = names[::-1] if self.mirror else [""] * len(names)
        features = [
            Feature(name, "m", 0.0, far, None, twin=twin)
            for name, twin in zip(names, twins, strict=True)
        ]
        return features, lambda facts: np.fmin(
            np.fmin.reduceat(facts.sensors[:, columns], starts, axis=1), far
        )

    def goal(self, entry: InputEntry) -> Input:
        if self._source("pose").size != 3:
            raise ValueError("a goal needs a pose sensor that holds x, y and heading")

        def read(facts: Facts) -> Vector:
            pairs = zip(facts.poses.tolist(), facts.goals.tolist(), strict=True)
            return np.array([goal_features(seen_from(Pose(*p), Pose(*g))) for p, g in pairs])

        return _unweighted(GOAL_FEATURES), read

    def lane(self, entry: InputEntry) -> Input:
        middles, blind = self._middles(entry), [math.nan] * len(LANE_FEATURES)

        def read(facts: Facts) -> Vector:
            rows = middles(facts).tolist()
            return np.array([lane_shape([p for p in row if p == p]) or blind for row in rows])

        return _unweighted(LANE_FEATURES), read

    def border(self, entry: InputEntry) -> Input:
        """The advice paper's cubic, y = ax^3 + bx^2 + cx + d, midway between the borders."""
        middles = self._middles(entry)

        def read(facts: Facts) -> Vector:
            points = middles(facts)
            seen = np.isfinite(points)
            points = np.where(seen, points, 0)
            terms = np.real(points)[..., None] ** POWERS * seen[..., None]
            fit = np.linalg.pinv(terms) @ np.imag(points)[..., None]
            return np.where(seen.sum(axis=1)[:, None] < len(POWERS), np.nan, fit[..., 0])

        terms = ("a", "1/m^2", 0.5), ("b", "1/m", 1.0), ("c", "", 3.0), ("d", "m", WIDEST)
        features = [
            Feature(f"{entry.name} {letter}", unit, -size, size, None, flips=True)
            for letter, unit, size in terms
        ]
        return features, read

    def _middles(self, entry: InputEntry) -> Callable[[Facts], np.ndarray]:
        sensor = self._source(entry.source or "borders")
        if sensor.size % 4:
            raise ValueError(f"source: {sensor.name} must hold left x, y, right x, y for each pair")
        slot = self.body.slots[sensor.name]
        return lambda facts: midpoints(facts.sensors[:, slot])

    def _source(self, name: str) -> Sensor:
        spelled = as_spelled(name, self.body.slots)
        for sensor in self.body.sensors:
            if sensor.name == spelled:
                return sensor
        raise no_such_sensor(name, self.body)


def no_such_sensor(name: str, body: Body) -> ValueError:
    return ValueError(f"the robot has no sensor {name!r:.40}; {hint(name, body.slots)}")


def _edges(degrees: list[float], count: int) -> Vector:
    rising = len(degrees) > 1 and all(right < left for right, left in pairwise(degrees))
    if not (rising and degrees[0] >= -360 and degrees[-1] <= min(degrees[0] + 360, 360)):
        raise ValueError("degrees must rise from right to left within one turn, as in [-90, 90]")
    if degrees[-1] - degrees[0] < 7 and any(edge % 0.5 for edge in degrees):
        raise ValueError("degrees must be degrees, and not radians")
    if not 0 < count * (len(degrees) - 1) <= MAX_SECTORS:
        raise ValueError(f"count must give 1 to {MAX_SECTORS} sectors")
    places = np.arange(count * (len(degrees) - 1) + 1) / count
    return np.interp(places, range(len(degrees)), degrees)


def _unweighted(features: tuple[Feature, ...]) -> list[Feature]:
    return [replace(each, emphasis=None) for each in features]


# Each kind's maker, and the keys that it takes.
_KINDS: dict[str, tuple[Callable[[Inputs, InputEntry], Input], tuple[str, ...]]] = {
    "sensor": (
        Inputs.sensor,
        ("source", "index", "unit", "low", "high", "missing", "flips", "twin"),
    ),
    "action": (Inputs.action, ("source",)),
    "sectors": (Inputs.sectors, ("source", "high", "degrees", "count")),
    "goal": (Inputs.goal, ()),
    "lane": (Inputs.lane, ("source",)),
    "border": (Inputs.border, ("source",)),
}
