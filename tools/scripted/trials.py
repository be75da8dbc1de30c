"""Trials: a random start, whatever moves in the world, and a success test on the world's truth."""

from abc import ABC, abstractmethod
from cmath import phase, rect
from math import atan2, hypot, inf, pi, radians
from random import Random

from ...controller.tasks.spec import PERIOD
from ...drivers.aibo.body import POSED
from ...drivers.ground import approach
from ...drivers.interface import Simulator
from ...drivers.sim.aibo import BALL_RADIUS, GOAL_WIDTH, ROLLING_FRICTION, AiboWorld
from ...drivers.sim.obstacle import PILLAR_RADIUS, ROBOT_RADIUS, ObstacleWorld


class Trial(ABC):
    """Call `step` after each tick. `passed` is None until the trial is decided."""

    limit: float  # s, after which it has failed

    def __init__(self, world: Simulator, seed: int) -> None:
        self.driver, self.random = world, Random(f"trial {seed}")
        self.seconds = 0.0
        self.passed: bool | None = None
        self._held = 0.0

    def step(self) -> None:
        self.seconds += PERIOD
        if self.passed is None:
            self.passed = self.judge() if self.seconds < self.limit else False
        self.stir()

    @abstractmethod
    def judge(self) -> bool | None: ...

    def stir(self) -> None:  # noqa: B027
        """Move what a bystander moves."""

    def held(self, condition: bool, seconds: float) -> bool | None:
        """True once `condition` has lasted that long."""
        self._held = self._held + PERIOD if condition else 0.0
        return self._held >= seconds or None


class AiboTrial(Trial):
    """Ball and goal lie anywhere, unless the task says where."""

    def __init__(self, seed: int, world: AiboWorld | None = None) -> None:
        self.world = world or AiboWorld(seed)
        super().__init__(self.world, seed)
        self.world.ball, self.world.goal = self.somewhere(0.6, 1.3), self.somewhere(1.5, 2.5)
        self.set_up()

    def set_up(self) -> None: ...

    def somewhere(self, near: float, far: float, bearing: float = pi) -> complex:
        return rect(self.random.uniform(near, far), self.random.uniform(-bearing, bearing))

    @property
    def ball(self) -> complex:
        """Ahead + i * left of the body's centre."""
        return self.world.pose.local(self.world.ball)

    @property
    def standing(self) -> bool:
        speed, strafe, turn = self.world.walk
        return hypot(speed, strafe) < 0.02 and abs(turn) < 0.15

    @property
    def head_down(self) -> bool:
        tilt, pan, nod = self.world.joints[:3]
        return tilt < radians(-60) and abs(pan) < radians(15) and nod > radians(20)

    @property
    def ball_at_chest(self) -> bool:
        return 0 < self.ball.real < 0.21 and abs(self.ball.imag) < BALL_RADIUS


class Following(AiboTrial):
    """After a second's grace, the head is within 0.25 rad of its mark on 90% of ten seconds."""

    limit = inf
    _missed = 0.0

    @abstractmethod
    def error(self) -> float: ...

    def judge(self) -> bool | None:
        self._missed += PERIOD * (self.seconds > 1 and self.error() > 0.25)
        return False if self._missed > 1 else self.seconds >= 11 or None


class HeadTail(Following):
    """A hand swings the tail from side to side, and up and down, at 0.35 rad/s."""

    def set_up(self) -> None:
        self._side = self.random.choice((-1, 1))
        self._aim = self.world.joints[3:5]

    def stir(self) -> None:
        tail = self.world.joints[3:5]
        if abs(tail[1] - self._aim[1]) < 0.01:
            self._side *= -1
            tilt, pan = POSED[:2]
            swing = self._side * self.random.uniform(0.4, pan.high)
            self._aim = [self.random.uniform(tilt.low, tilt.high), swing]
        self.world.joints[3:5] = [
            approach(angle, aim, 0.35 * PERIOD) for angle, aim in zip(tail, self._aim, strict=True)
        ]

    def error(self) -> float:
        tilt, pan, _, tail_tilt, tail_pan, _ = self.world.joints
        return hypot(tilt + tail_tilt, pan - tail_pan)


class BallTrack(Following):
    """A hand rolls the ball to and fro in front of the robot, at 0.2 m/s."""

    def set_up(self) -> None:
        self._side = self.random.choice((-1, 1))
        self._aim = self.world.ball = self.somewhere(0.6, 1.0, bearing=0.3)

    def stir(self) -> None:
        if abs(self._aim - self.world.ball) < 0.02:
            self._side *= -1
            bearing = self._side * self.random.uniform(0.5, 0.9)
            self._aim = rect(self.random.uniform(0.6, 1.1), bearing)
        self.world.ball_velocity = rect(0.2, phase(self._aim - self.world.ball))

    def error(self) -> float:
        ahead, left, up = self.world.from_head(self.world.ball, BALL_RADIUS)
        return atan2(hypot(left, up), ahead)


class BallApproach(AiboTrial):
    """It stands for 2 s facing the ball, within 0.32 m, and has never touched it."""

    limit = 20.0

    def set_up(self) -> None:
        self._lay = self.world.ball = self.somewhere(0.6, 1.3, bearing=0.4)

    def judge(self) -> bool | None:
        if self.world.ball != self._lay:
            return False
        return self.held(self.standing and abs(self.ball) < 0.32 and abs(phase(self.ball)) < 0.3, 2)


class Trap(AiboTrial):
    """After a wait the ball rolls up to the chest.

    Until it is within 0.35 m the head stays up and the tail straight. Then the head is down on it,
    the mouth open and the tail to the right, for 1 s.
    """

    limit = 10.0

    def set_up(self) -> None:
        self.world.ball = self.somewhere(0.5, 0.7, bearing=0.5)
        self._rolls_at = self.random.uniform(0.5, 3.0)

    def stir(self) -> None:
        if self.seconds >= self._rolls_at:
            way = self.somewhere(0.16, 0.19, bearing=0.1) - self.world.ball
            self.world.ball_velocity = rect((2 * ROLLING_FRICTION * abs(way)) ** 0.5, phase(way))
            self._rolls_at = inf

    def judge(self) -> bool | None:
        tilt, *_, tail_pan, mouth = self.world.joints
        if abs(self.ball) > 0.35 and (tilt < radians(-30) or tail_pan > radians(10)):
            return False
        trapped = self.ball_at_chest and self.head_down and mouth < radians(-30)
        return self.held(trapped and tail_pan > radians(20), 1)


class Acquire(AiboTrial):
    """The ball starts in any direction. The robot stands with it under its chin for 2 s."""

    limit = 30.0

    def judge(self) -> bool | None:
        return self.held(self.standing and self.ball_at_chest and self.head_down, 2)


class GoalCharge(AiboTrial):
    """The goal starts in any direction. The body comes within 0.3 m of its middle."""

    limit = 35.0

    def judge(self) -> bool | None:
        return abs(self.world.goal - self.world.pose.position) < GOAL_WIDTH / 2 - 0.1 or None


class TwoWay(Trial):
    """The pillar is nearly dead ahead. The base gets 2 m past it, back in line, untouched."""

    limit = 15.0

    def __init__(self, seed: int) -> None:
        self.world = ObstacleWorld(seed)
        super().__init__(self.world, seed)
        self.world.pillar = complex(self.random.uniform(2.2, 2.8), self.random.uniform(-0.1, 0.1))

    def judge(self) -> bool | None:
        x, y, heading, *_ = self.world.truth
        place = complex(x, y) - self.world.pillar
        if abs(place) < PILLAR_RADIUS + ROBOT_RADIUS:
            return False
        return (place.real > 2 and abs(place.imag) < 0.6 and abs(heading) < 0.7) or None


TRIALS = {
    "head-tail": HeadTail,
    "ball-track": BallTrack,
    "ball-approach": BallApproach,
    "trap": Trap,
    "acquire": Acquire,
    "goal-charge": GoalCharge,
    "obstacle": TwoWay,
}
