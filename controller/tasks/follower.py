"""Keeps a robot's place along a known track, through overlaps and crossings."""

import math

import numpy as np

from ...drivers.ground import Pose
from ...drivers.sim.track import STATION_SPACING, Track

STATIONS = STATION_SPACING * np.arange(-3, 14)  # m along the lane, as a border sensor sees it
PAST_THE_ENDS = 1.0  # m of an open track's lane
TURNED_AWAY = math.radians(120)
AS_NEAR = 0.3  # m; of lanes that are this much alike in distance, the earliest is taken


class Follower:
    def __init__(self, track: Track) -> None:
        self.track = track
        self.along = 0.0  # counts on from lap to lap
        self.lost = True
        self._directions = np.exp(1j * track.headings)

    @property
    def remaining(self) -> float:
        return math.inf if self.track.closed or self.lost else self.track.length - self.along

    def middle(self, pose: Pose) -> list[complex]:
        """The middle of the lane in the robot's frame; empty if the robot is not in the lane.

        A call that loses the lane never finds another, so the policy stops instead of hopping.
        """
        track = self.track
        near = self._search(pose) if self.lost else self.along
        along, offset = track.locate(pose.position.real, pose.position.imag, near)
        self.lost = not self._in_lane(along, offset, pose.heading)
        if self.lost:
            return []
        self.along = along
        stations = along + STATIONS
        points = track.interpolate(track.samples, stations)
        if not track.closed:  # straight on, so that an end looks like any other stretch
            points += np.minimum(stations, 0) * self._directions[0]
            points += np.maximum(stations - track.length, 0) * self._directions[-1]
        return ((points - pose.position) * np.exp(-1j * pose.heading)).tolist()

    def _in_lane(self, along: float, offset: float, heading: float) -> bool:
        track = self.track
        within = along % track.length if track.closed else min(max(along, 0.0), track.length)
        sample = round(within / track.spacing)
        return bool(
            (track.closed or abs(along - within) <= PAST_THE_ENDS)
            and -track.right[sample] <= offset <= track.left[sample]
            and abs(math.remainder(heading - track.headings[sample], math.tau)) < TURNED_AWAY
        )

    def _search(self, pose: Pose) -> float:
        track = self.track
        same_way = (self._directions * np.exp(-1j * pose.heading)).real > 0.5
        distances = np.where(same_way, np.abs(track.samples - pose.position), np.inf)
        along = float(track.distances[(distances <= distances.min() + AS_NEAR).argmax()])
        if track.closed:
            return self.along + math.remainder(along - self.along, track.length)
        return along
