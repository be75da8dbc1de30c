"""A log, read and ready to be stored or scored."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from ...controller.skill.runs import Control, Ticks, tick_layout
from ...controller.tasks.declared import DeclaredTask
from ...controller.tasks.spec import TaskSpec


@dataclass(frozen=True)
class Samples:
    task: TaskSpec  # a derived one has grown to hold these samples
    ticks: Ticks
    sensors: np.ndarray  # raw, a row per tick; a table's rows are empty
    sources: dict[str, list[str]]  # for each role, the columns or topics that filled it
    left_out: dict[str, int]  # rows, by reason
    notes: list[str] = field(default_factory=list)
    declared: DeclaredTask | None = None  # what turned `sensors` into observations


def taught_ticks(
    task: TaskSpec,
    times: ArrayLike,
    observations: np.ndarray,
    actions: np.ndarray,
    poses: ArrayLike = 0.0,
) -> Ticks:
    ticks = np.empty(len(actions), tick_layout(task))
    ticks["t"], ticks["control"], ticks["pose"] = times, Control.TEACHING, poses
    ticks["support"] = ticks["kappa"] = np.inf
    ticks["observation"] = observations
    ticks["asked"] = ticks["applied"] = actions
    return ticks


def sift(rows: int, faults: dict[str, np.ndarray]) -> tuple[np.ndarray, dict[str, int]]:
    """Which rows have no fault, and how many each fault is the first to take."""
    kept, counts = np.ones(rows, bool), {}
    for reason, faulty in faults.items():
        if count := int(np.count_nonzero(faulty & kept)):
            counts[reason] = count
            kept &= ~faulty
    return kept, counts


def nothing_left(source: object, left_out: dict[str, int]) -> ValueError:
    reasons = "; ".join(f"{count:,} {reason}" for reason, count in left_out.items())
    return ValueError(f"{source} has no usable rows: {reasons or 'it is too short'}")
