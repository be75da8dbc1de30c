"""A coded controller for each trial. They see the robot's sensors, never the world's truth."""

from cmath import phase, rect
from collections.abc import Callable
from dataclasses import dataclass
from math import atan, cos, isnan, radians, sin, tan

from ...drivers.aibo.body import HEIGHT, WALK, WIDTH
from ...drivers.ground import clip
from ...drivers.interface import Body, Vector
from ...drivers.sim.aibo import BALL_RADIUS, FOCAL_LENGTH, NECK_BASE, NECK_LENGTH

Wishes = dict[str, float]  # by action; any other is left at rest

TOP_SPEED = WALK[0].high
SEARCH_TURN = 0.8  # rad/s
WALKING_NOD = radians(-10)
CHIN_DOWN = {"head_tilt": radians(-72), "head_pan": 0.0, "head_nod": radians(35)}


@dataclass
class View:
    """What a controller goes by."""

    body: Body
    sensors: Vector
    side: int  # the way it prefers to turn: 1 is left, -1 right
    trapping: bool = False  # its one memory

    def __getitem__(self, sensor: str) -> float:
        return float(self.sensors[self.body.slots[sensor].start])

    def all_of(self, sensor: str) -> list[float]:
        return self.sensors[self.body.slots[sensor]].tolist()

    def direction(self, blob: str) -> tuple[float, float] | None:
        """Radians left and up of the image's centre."""
        x, y, _ = self.all_of(blob)
        if isnan(x):
            return None
        return atan(x * WIDTH / 2 / FOCAL_LENGTH), atan(y * HEIGHT / 2 / FOCAL_LENGTH)


def head_tail(view: View) -> Wishes:
    return {"head_tilt": -view["tail_tilt"], "head_pan": view["tail_pan"]}


def ball_track(view: View) -> Wishes:
    left, up = view.direction("ball") or (0.0, 0.0)
    return {"head_tilt": view["head_tilt"] + 0.8 * up, "head_pan": view["head_pan"] + 0.8 * left}


def ball_approach(view: View, stop_at: float = 0.25) -> Wishes:
    distance = _ball_distance(view)
    if distance is None:
        return {"turn": view.side * SEARCH_TURN, "head_nod": WALKING_NOD}
    head = ball_track(view)
    speed = clip(0.7 * (distance - stop_at), 0, TOP_SPEED) * max(cos(2 * head["head_pan"]), 0)
    return head | {"speed": speed, "turn": 1.2 * head["head_pan"], "head_nod": WALKING_NOD}


def trap(view: View) -> Wishes:
    if view["chest"] > 0.14:
        return {}
    closed_on_it = view["head_tilt"] < radians(-55) and view["mouth"] < radians(-25)
    return CHIN_DOWN | {"mouth": radians(-50), "tail_pan": radians(35) * closed_on_it}


def acquire(view: View) -> Wishes:
    """Under the chin the ball cannot be seen, so the controller must remember that it has it."""
    view.trapping |= (_ball_distance(view) or 1.0) < 0.195
    return CHIN_DOWN | {"trapping": 1.0} if view.trapping else ball_approach(view, stop_at=0.16)


def goal_charge(view: View) -> Wishes:
    if not (direction := view.direction("goal")):
        return {"turn": view.side * SEARCH_TURN}
    return {"speed": TOP_SPEED, "turn": 1.2 * direction[0]}


def obstacle(view: View) -> Wishes:
    """Makes for a point beside the pillar, then for the line beyond it."""
    heading = view.all_of("pose")[2]
    pillar = complex(*view.all_of("obstacle")) * rect(1.0, heading)
    aside = 1.25 * view.side * clip(pillar.real / 1.5 + 0.7, 0, 1)
    aim = complex(1.2, pillar.imag + aside)
    return {"speed": 0.8, "turn": 1.5 * (phase(aim) - heading)}


def _ball_distance(view: View) -> float | None:
    """From the body's centre, by how far down the ball is seen."""
    if not (direction := view.direction("ball")):
        return None
    tilt = view["head_tilt"]
    dip = max(-(tilt + view["head_nod"] + direction[1]), 0.05)
    height = NECK_BASE[1] + NECK_LENGTH * cos(tilt) - BALL_RADIUS
    return NECK_BASE[0] - NECK_LENGTH * sin(tilt) + height / tan(dip)


CONTROLLERS: dict[str, Callable[[View], Wishes]] = {
    "head-tail": head_tail,
    "ball-track": ball_track,
    "ball-approach": ball_approach,
    "trap": trap,
    "acquire": acquire,
    "goal-charge": goal_charge,
    "obstacle": obstacle,
}
