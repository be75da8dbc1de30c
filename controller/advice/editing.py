"""What advice does to the actions and observations of a segment."""

from collections.abc import Sequence

import numpy as np

from ...drivers.ground import Pose
from ..arrays import Rows
from ..skill.runs import RunInfo, Ticks
from ..tasks.locator import seen_from
from ..tasks.positioning import FEATURES, goal_features
from ..tasks.spec import PERIOD, TaskSpec
from .operators import Edit

BRAKING = 0.25  # of the acceleration limits, on the way to a goal that was passed in motion


def advised_actions(task: TaskSpec, run: RunInfo, ticks: Ticks, edits: Sequence[Edit]) -> Rows:
    """The actions asked during `ticks`, edited, and inside the limits of their run."""
    asked = ticks["asked"].astype(np.float64)
    capped = np.clip(asked, run.low, run.high)
    edited = capped.copy()
    columns = {action.name: column for column, action in enumerate(task.actions)}
    for edit in edits:
        rows = edited[_span(edit, len(edited))]
        if edit.form == "goal":
            _come_to_rest(task, rows)
        else:
            _apply(edit, rows[:, columns[edit.action]])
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
    """The observations of `ticks`, had the goal been where each `goal` edit ends."""
    observations = ticks["observation"].astype(np.float64)
    names = [feature.name for feature in task.features]
    for edit in edits:
        if edit.form == "goal":
            span = _span(edit, len(ticks))
            poses = [Pose(*row) for row in ticks["pose"][span].tolist()]
            columns = [names.index(feature.name) for feature in FEATURES]
            observations[span, columns] = [goal_features(seen_from(at, poses[-1])) for at in poses]
    return observations


def _span(edit: Edit, count: int) -> slice:
    """Every child gets at least one tick, however short the segment."""
    first = min(round(edit.start * count), count - 1)
    return slice(first, max(round(edit.stop * count), first + 1))


def _come_to_rest(task: TaskSpec, actions: Rows) -> None:
    """Slow the rates together, which keeps the path. Or it would learn to drive through goals."""
    rates = [column for column, action in enumerate(task.actions) if action.kind == "rate"]
    braking = BRAKING * np.array([task.actions[column].max_change for column in rates])
    needed = (np.abs(actions[:, rates]) / (2 * braking)).max(axis=1, initial=1e-9)
    left = PERIOD * np.arange(len(actions))[::-1]
    actions[:, rates] *= np.sqrt(np.minimum(left / needed, 1.0))[:, None]


def _apply(edit: Edit, values: Rows) -> None:
    match edit.form:
        case "step":
            values += edit.amount
        case "scale":
            values *= 1 + edit.amount
        case "ramp":
            values *= 1 + edit.amount * np.arange(1, len(values) + 1) / len(values)
