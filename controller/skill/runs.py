"""Runs and lessons: what was driven, and what was taught."""

import secrets
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from ..advice.operators import Edit
from ..tasks.spec import TaskSpec

Ticks = NDArray[np.void]
Driving = Literal["teacher", "policy"]
Who = Literal["nobody", Driving]

LAP, TIME_IS_UP, ARRIVED = "lap", "time is up", "arrived"
SUCCESSES = LAP, TIME_IS_UP, ARRIVED  # the outcomes of a run that did its job
SHOWN = "demonstration", "takeover", "import"  # the kinds of lesson in which someone drove


class Control(IntEnum):
    """Who drove a recorded tick."""

    POLICY = 0
    TEACHER = 1  # without teaching, or with hands off
    TEACHING = 2


def tick_layout(task: TaskSpec) -> np.dtype[np.void]:
    """One recorded tick, as it lies in the skill file and crosses the link."""
    actions = (len(task.actions),)
    return np.dtype(
        [
            ("t", "<f8"),  # measured seconds since the run began
            ("control", "u1"),
            ("primitive", "u1"),  # that the model selected, counted from 1; 0 for none
            ("support", "<f4"),  # distance to the nearest stored point / the kappa = 3 threshold
            ("kappa", "<f4"),  # the same distance, in standard deviations above the usual
            ("pose", "<f4", (3,)),
            ("observation", "<f4", (len(task.features),)),  # NaN where the task saw nothing
            ("asked", "<f4", actions),
            ("applied", "<f4", actions),
        ]
    )


def new_id() -> str:
    return secrets.token_hex(8)


@dataclass(frozen=True)
class RunInfo:
    id: str
    began_with: Driving
    started: float  # Unix time by the robot's clock; only ever shown
    low: tuple[float, ...]  # each action's limits during this run, speed cap included
    high: tuple[float, ...]
    number: int = 0  # from 1, in the skill's order
    ticks: int = 0
    seconds: float = 0.0
    distance: float = 0.0  # along the path
    outcome: str | None = None  # None while it goes on
    on_trial: str = ""  # the source that was given the lead


@dataclass(frozen=True)
class Lesson:
    """One act of teaching, on ticks `start` to `stop - 1` of a run."""

    id: str
    kind: Literal["demonstration", "takeover", "import", "advice", "credit", "rating"]
    run: str
    start: int
    stop: int
    operator: str = ""
    parameter: str = ""
    edits: tuple[Edit, ...] = ()  # the operator as it was then, so redefining it changes no lesson
    undone: bool = False
    teacher: str = ""  # the name they gave, if any
    primitive: str = ""  # the skill that it was first taught to, if this one is composed
    reward: float = 0.0  # a rating's, from 0 to 1
    shares: dict[str, float] = field(default_factory=dict)  # of each source, in a rated run
