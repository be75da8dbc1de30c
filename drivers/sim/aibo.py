"""A simulated ERS-7 on a flat floor, with a ball that rolls and a yellow goal."""

from cmath import rect
from collections.abc import Sequence
from math import cos, hypot, inf, pi, sin, sqrt, tan, tau
from random import Random

import numpy as np

from ..aibo.body import (
    BODY,
    CHEST_FAR,
    CHEST_NEAR,
    HEAD,
    HEIGHT,
    POSED,
    STATE_SENSORS,
    UNSEEN,
    WALK,
    WIDTH,
    blob,
)
from ..ground import TICK, approach, clip
from ..interface import Placement, Reading, Simulator, Vector
from .plane import placed_pose
from .track import as_rows

FOCAL_LENGTH = 200.0  # px
MIN_AREA = 8  # px; the robot drops smaller regions
# Metres. The neck's base and the chest are forward and up from the floor under the body's centre.
NECK_BASE, NECK_LENGTH, NOSE_LENGTH = (0.0675, 0.13), 0.08, 0.081
CHEST, CHEST_PITCH = (0.109, 0.10), pi / 6  # it looks down, and so sees the floor
BODY_RADIUS, BALL_RADIUS = 0.11, 0.04
GOAL_WIDTH, GOAL_HEIGHT = 0.8, 0.3
ROLLING_FRICTION = 0.15  # m/s^2
BOUNCE = 1.3  # of the speed at which the body meets the ball
POSTURE_TIME = 0.75  # s
GAIT_NOISE, PIXEL_NOISE, JOINT_NOISE, RANGE_NOISE = 0.1, 0.7, 0.003, 0.003
DROPPED_FRAMES = 0.03

Region = tuple[float, float, float]  # x, y and area, in pixels


class AiboWorld(Simulator):
    """The robot starts at the origin, facing along x.

    Set `ball`, `ball_velocity` and `goal` (each x + iy) to move things, and `joints` (in the order
    of the actuators) to pose it by hand.
    """

    body = BODY

    def __init__(self, seed: int = 0) -> None:
        self._random = Random(seed)
        self._reading = Reading(np.full(BODY.width, np.nan), [-inf] * len(BODY.sensors))
        self.goal = 2.5 + 0j
        self.place(Placement())

    @property
    def truth(self) -> tuple[float, float, float, float, float]:
        """The true x, y, heading, speed and turn rate."""
        return *self.pose.values, self.walk[0], self.walk[2]

    def place(self, placement: Placement) -> None:
        """Also puts the ball at rest, 0.7 m ahead."""
        self.pose = placed_pose(placement)
        self.walk = [0.0, 0.0, 0.0]
        self.joints = [clip(0.0, joint.low, joint.high) for joint in HEAD + POSED]
        self.ball = self.pose.position + rect(0.7, self.pose.heading)
        self.ball_velocity = 0j
        self.set_posture(self.joints[3:])

    def scenery(self) -> dict[str, Vector]:
        rim = np.array([self.ball + rect(BALL_RADIUS, i * tau / 16) for i in range(17)])
        posts = np.array([self.goal + side * GOAL_WIDTH for side in (-0.5j, 0.5j)])
        return {"ball": as_rows(rim), "goal": as_rows(posts)}

    def sense(self, now: float) -> Reading:
        reading = self._reading
        reading.values[:STATE_SENSORS] = self.feel()
        reading.stamps[:STATE_SENSORS] = [now] * STATE_SENSORS
        if regions := self.look():
            ball, goal = (blob(*region) if region else UNSEEN for region in regions)
            reading.values[STATE_SENSORS:] = *ball, *goal
            reading.stamps[STATE_SENSORS:] = now, now
        return reading

    def command(self, values: Vector, now: float) -> None:
        asked = [
            clip(value, actuator.low, actuator.high)
            for value, actuator in zip(values.tolist(), BODY.actuators, strict=True)
        ]
        if asked[6:] != self._posture:
            self.set_posture(asked[6:])
        self.advance(asked[:3], asked[3:6], TICK)

    def halt(self) -> None:
        """Nothing is under way between commands."""

    def set_posture(self, angles: Sequence[float]) -> None:
        """Start the tail and mouth on a slow straight move, as the robot's posture editor does."""
        self._posture = list(angles)
        self._posture_speeds = [
            abs(target - angle) / POSTURE_TIME
            for target, angle in zip(angles, self.joints[3:], strict=True)
        ]

    def advance(self, walk: Sequence[float], head: Sequence[float], dt: float) -> None:
        self.walk = [
            approach(rate, asked, 2 * axis.max_change * dt)
            for rate, asked, axis in zip(self.walk, walk, WALK, strict=True)
        ]
        speeds = [joint.max_change for joint in HEAD] + self._posture_speeds
        self.joints = [
            approach(angle, target, speed * dt)
            for angle, target, speed in zip(
                self.joints, (*head, *self._posture), speeds, strict=True
            )
        ]
        before = self.pose.position
        noise = GAIT_NOISE * sqrt(TICK / dt)
        forward, left, turn = (rate * dt * self._random.gauss(1.0, noise) for rate in self.walk)
        self.pose.advance(complex(forward, left) * rect(1.0, turn / 2), turn)
        self._roll_ball((self.pose.position - before) / dt, dt)

    def feel(self) -> list[float]:
        """The joints and the chest's range, as measured."""
        joints = [self._random.gauss(angle, JOINT_NOISE) for angle in self.joints]
        distance = self._random.gauss(self._chest_range(), RANGE_NOISE)
        return [*joints, clip(distance, CHEST_NEAR, CHEST_FAR)]

    def look(self) -> tuple[Region | None, Region | None] | None:
        """The ball and the goal as the camera finds them, or None for a dropped frame."""
        if self._random.random() < DROPPED_FRAMES:
            return None
        diameter = 2 * BALL_RADIUS
        return (
            self._region(self.ball, diameter, diameter, fill=pi / 4),
            self._region(self.goal, GOAL_WIDTH, GOAL_HEIGHT, fill=1.0),
        )

    def from_head(self, place: complex, height: float) -> tuple[float, float, float]:
        """How far a point truly is ahead, left and up of the head's pivot, as the camera points."""
        tilt, pan, nod = self.joints[:3]
        local = self.pose.local(place)
        ahead, up = _turned(local.real - NECK_BASE[0], height - NECK_BASE[1], tilt)
        ahead, left = _turned(ahead, local.imag, pan)
        ahead, up = _turned(ahead, up - NECK_LENGTH, nod)
        return ahead, left, up

    def _region(self, place: complex, width: float, height: float, fill: float) -> Region | None:
        """An upright shape that faces the camera, cut off at the edges of the image."""
        ahead, left, up = self.from_head(place, height / 2)
        ahead -= NOSE_LENGTH
        if ahead < 0.01:
            return None
        scale = FOCAL_LENGTH / ahead
        x, across = self._span(-left * scale, width * scale, WIDTH)
        y, down = self._span(-up * scale, height * scale, HEIGHT)
        area = fill * across * down
        return (x, y, area) if area >= MIN_AREA else None

    def _span(self, centre: float, size: float, pixels: int) -> tuple[float, float]:
        low, high = (
            clip(self._random.gauss(pixels / 2 + centre + edge, PIXEL_NOISE), 0, pixels)
            for edge in (-size / 2, size / 2)
        )
        return clip((low + high - 1) / 2, 0, pixels - 1), max(high - low, 0.0)

    def _chest_range(self) -> float:
        local = self.pose.local(self.ball)
        along, off = _turned(local.real - CHEST[0], BALL_RADIUS - CHEST[1], -CHEST_PITCH)
        miss = hypot(off, local.imag)
        floor = CHEST[1] / sin(CHEST_PITCH)
        # The beam is a cone, so it finds a ball a little to its side too.
        if along > 0 and miss < BALL_RADIUS + along * tan(0.2):
            return min(floor, hypot(along, miss) - BALL_RADIUS)
        return floor

    def _roll_ball(self, body_velocity: complex, dt: float) -> None:
        if speed := abs(self.ball_velocity):
            self.ball += self.ball_velocity * dt
            self.ball_velocity *= max(0.0, 1 - ROLLING_FRICTION * dt / speed)
        offset = self.ball - self.pose.position
        if 0 < abs(offset) < BODY_RADIUS + BALL_RADIUS:
            outward = offset / abs(offset)
            self.ball = self.pose.position + outward * (BODY_RADIUS + BALL_RADIUS)
            closing = ((body_velocity - self.ball_velocity) / outward).real
            self.ball_velocity += BOUNCE * max(closing, 0.0) * outward


def _turned(along: float, across: float, angle: float) -> tuple[float, float]:
    """A point as seen from axes turned by `angle`, from the first axis towards the second."""
    return along * cos(angle) + across * sin(angle), across * cos(angle) - along * sin(angle)
