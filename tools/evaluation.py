"""One simulated lap with no teacher and no learning, by the tick that a robot runs."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np

from ..controller.policy.model import Model
from ..controller.policy.trainer import Trainer
from ..controller.skill.file import SkillFile
from ..controller.supervisor.pilot import Pilot
from ..controller.tasks.catalog import make_task
from ..controller.tasks.declaration import Declaration
from ..controller.tasks.spec import PERIOD
from ..controller.tasks.task import Task
from ..drivers.interface import Body, Vector
from ..drivers.sim.racetrack import Racetrack, Variant, fastest_speed
from ..drivers.sim.track import Track

SLOWEST_LAP = 0.2  # m/s; a robot that circles on the spot is stopped in the end
TRACE_COLUMNS = "t,x,y,heading,v,w"
FIGURES = ("completed", "speed", "share_of_fastest")


@dataclass(frozen=True)
class Lap:
    track: str
    outcome: str
    completed: float
    speed: float  # m/s along the centreline
    share_of_fastest: float
    trace: Vector  # the truth, as TRACE_COLUMNS
    kappa: Vector  # for each row of the trace; infinite where the robot saw nothing


def load_model(path: Path) -> Model:
    with SkillFile(path) as skill:
        return Trainer(skill).model


def drive_lap(
    model: Model,
    name: str,
    track: Track,
    variant: Variant,
    seed: int,
    origin: str | Declaration | Callable[[Body], Task] | None = None,
) -> Lap:
    world = Racetrack(track, variant, seed)
    origin = origin or model.task.name
    task = origin(world.body) if callable(origin) else make_task(origin, world.body)
    model.task.check_channels(task.spec)
    pilot = Pilot(world, task, lambda: model, sink=lambda chunk: True)
    pilot.tick(0, 0.0)
    pilot.arm(None, "policy", (0, 0), seconds=track.length / SLOWEST_LAP, laps=1)
    trace, kappa, seconds = [], [], 0.0
    for number in count(1):
        seconds, truth = (number - 1) * PERIOD, world.truth
        pilot.tick(number, number * PERIOD)
        # The simulator stops a crashed robot dead, which is no motion of its own.
        if not pilot.fault:
            trace.append((seconds, *truth))
            kappa.append(pilot.prediction.kappa if pilot.prediction else np.inf)
        if pilot.authority.driver == "nobody":
            break
    assert pilot.reading
    laps = max(task.laps(pilot.reading.values) or 0.0, 0.0)
    speed = laps * track.length / max(seconds, PERIOD)
    share = speed / fastest_speed(track, variant)
    figures = min(laps, 1.0), speed, share
    return Lap(name, pilot.authority.cause, *figures, np.array(trace), np.array(kappa))


def summarise(laps: list[Lap]) -> dict[str, Any]:
    """The mean of each figure, and each track's own."""
    tracks = [{key: getattr(lap, key) for key in ("track", "outcome", *FIGURES)} for lap in laps]
    return {key: fmean(track[key] for track in tracks) for key in FIGURES} | {"tracks": tracks}


def in_words(figures: dict[str, Any]) -> str:
    return (
        f"{figures['completed']:4.0%} of the lap at {figures['speed']:.2f} m/s, "
        f"{figures['share_of_fastest']:.0%} of the fastest"
    )
