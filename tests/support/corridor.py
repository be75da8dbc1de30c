"""The worked example: a simulated laser robot in a corridor, and a scripted person to teach it."""

from collections import deque
from pathlib import Path

import numpy as np

from pacenote.drivers.ground import Pose
from pacenote.drivers.interface import Placement
from pacenote.drivers.sim.corridor import LOOP

EXAMPLE = Path(__file__).parents[2] / "docs" / "tasks" / "corridor.toml"
CORNERS = np.append(LOOP @ [1, 1j], LOOP[0] @ [1, 1j])
ALONG = np.append(0, abs(np.diff(CORNERS)).cumsum())
STATIONS = np.arange(0, ALONG[-1], 0.05)
MIDDLE = np.interp(STATIONS, ALONG, CORNERS)
WAYS = (np.roll(MIDDLE, -1) - MIDDLE) / 0.05
STRAIGHT = abs(MIDDLE[:, None] - CORNERS[1:-1]).min(axis=1) > 1.5


def whereabouts(path):
    """For each x, y: how far left of the middle, whether on a straight, and the metres gone."""
    path = np.array(path)[:, :2] @ [1, 1j]
    nearest = abs(path[:, None] - MIDDLE).argmin(axis=1)
    gone = np.unwrap(STATIONS[nearest], period=ALONG[-1])
    return ((path - MIDDLE[nearest]) / WAYS[nearest]).imag, STRAIGHT[nearest], gone - gone[0]


def demonstrate(field, seconds, seed=0, way=1, speed=0.5):
    """They see the true pose a quarter of a second late, aim a metre ahead, and now and then
    let the robot wander with teaching off, to show the way back."""
    field.world.place(Placement(track=np.roll(LOOP[::-1], 1, axis=0) if way < 0 else None))
    field.wait(15)
    rng, glimpses = np.random.default_rng(seed), deque(maxlen=8)
    run, wander = field.arm("teacher"), 0.0
    for tick in range(30 * seconds):
        glimpses.append(Pose(*field.world.truth[:3]))
        pose = glimpses[0]
        aim = pose.local(MIDDLE[(abs(MIDDLE - pose.position).argmin() + 24 * way) % len(MIDDLE)])
        turn = 1.2 * np.angle(aim) * rng.normal(1, 0.1)
        if tick % 180 == 150:
            wander = rng.choice([-0.5, 0.5]) if abs(turn) < 0.15 else 0.0
        wandering = tick % 180 >= 150 and wander
        field.hold((speed / (1 + abs(turn)), wander if wandering else turn), 1, teach=not wandering)
    field.stop()
    return run


def practise(field, seconds):
    """The run, and its whereabouts."""
    field.carry_home()
    run = field.finish(field.arm("policy", seconds=seconds))
    return run, *whereabouts(field.path[: run.ticks])


def keep_right(field, run, offsets, straight, wanted=-0.3):
    """Advise on each second or more of straight where the robot was left of where it should be."""
    edges = np.flatnonzero(np.diff(straight & (offsets > wanted), prepend=False, append=False))
    for start, stop in edges.reshape(-1, 2).tolist():
        if stop - start >= 30:
            field.advise(run.id, start, stop, "keep", "right")
