"""What advice does to the actions of a segment."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ..skill.runs import RunInfo, Ticks
from ..tasks.spec import PERIOD, TaskSpec
from .operators import Edit

Rows = NDArray[np.float64]


def advised_actions(task: TaskSpec, run: RunInfo, ticks: Ticks, edits: Sequence[Edit]) -> Rows:
    """The actions asked during `ticks`, edited, and inside the limits of their run."""
    asked = ticks["asked"].astype(np.float64)
    capped = np.clip(asked, run.low, run.high)
    edited = capped.copy()
    columns = {action.name: column for column, action in enumerate(task.actions)}
    for edit in edits:
        _apply(edit, edited[_span(edit, len(edited)), columns[edit.action]])
    if task.eta is not None:
        reach = task.eta * PERIOD * np.array([action.max_change for action in task.actions])
        # The clamp shortens a correction and never reverses it.
        low = np.minimum(ticks["applied"] - reach, capped)
        high = np.maximum(ticks["applied"] + reach, capped)
        edited = np.clip(edited, low, high)
    edited = np.clip(edited, run.low, run.high)
    # Where the cap swallowed the change, teaching the capped value would slow the skill down.
    return np.where(edited == capped, asked, edited)


def advised_observations(task: TaskSpec, ticks: Ticks, edits: Sequence[Edit]) -> Rows:
    return ticks["observation"].astype(np.float64)


def _span(edit: Edit, count: int) -> slice:
    """Every child gets at least one tick, however short the segment."""
    first = min(round(edit.start * count), count - 1)
    return slice(first, max(round(edit.stop * count), first + 1))


def _apply(edit: Edit, values: Rows) -> None:
    match edit.form:
        case "step":
            values += edit.amount
        case "scale":
            values *= 1 + edit.amount
        case "ramp":
            values *= 1 + edit.amount * np.arange(1, len(values) + 1) / len(values)
