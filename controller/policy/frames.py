"""Which frames of a lesson the model keeps. The lesson itself keeps them all."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ..arrays import Mask, Rows
from ..skill.runs import Control, Ticks
from ..tasks.spec import RATE, Action, Feature, TaskSpec

Floats = NDArray[np.floating]

SUDDEN_CHANGE = 0.1  # of an action's range, from one frame to the next
HESITATION = 12  # ticks
NOISE_FRAMES = 600
PASSED_ON = 0.05  # of the variance, beyond what chance explains


def observed(ticks: Ticks) -> Mask:
    return np.isfinite(ticks["observation"].sum(axis=1, dtype=np.float64))


def demonstrated(task: TaskSpec, ticks: Ticks) -> Mask:
    """The frames that the teacher drove on purpose, less the wait before setting off.

    Learning that wait would teach the robot to sit still. Later stops are kept. The same holds
    for the moment in which a person has seen a cause, and not yet moved a joint or a switch.
    """
    taught = observed(ticks) & (ticks["control"] == Control.TEACHING)
    if not taught.any():
        return taught
    busy = has_set_off(task, ticks["asked"][taught.argmax()], ticks["asked"], ticks["applied"])
    rates = np.array([action.kind == "rate" for action in task.actions])
    moves = _jumps(task, ticks["asked"])[:, ~rates].any(axis=1) & taught[:-1] & taught[1:]
    so_far = np.cumsum(np.r_[0, moves])
    hesitating = so_far.take(np.arange(len(ticks)) + HESITATION, mode="clip") > so_far
    hesitating &= np.r_[True, ~moves] & ~ticks["asked"][:, rates].any(axis=1)
    return taught & np.logical_or.accumulate(taught & busy) & ~hesitating


def has_set_off(task: TaskSpec, first: Floats, asked: Floats, applied: Floats) -> Mask:
    """For one tick or rows of them, given the action that the lesson began with."""
    rates = np.array([action.kind == "rate" for action in task.actions])
    busy = (asked != np.where(rates, 0.0, first)) | (applied != 0) & rates | ~rates.any()
    return busy.any(axis=-1)


def thinned(task: TaskSpec, actions: Rows, stride: int) -> Mask:
    """One frame in `stride`, both ends, and both sides of any sudden or discrete change."""
    keep = np.zeros(len(actions), bool)
    keep[::stride] = keep[-1:] = True
    by_action = _jumps(task, actions)
    jumps = by_action.any(axis=1)
    keep[:-1] |= jumps
    keep[1:] |= jumps
    # Just where a state switches is decided by the nearest frame, so all of those count.
    switches = by_action[:, [action.internal for action in task.actions]].any(axis=1)
    for switch in np.flatnonzero(switches):
        keep[max(switch - HESITATION, 0) : switch + HESITATION] = True
    return keep


def _jumps(task: TaskSpec, actions: Floats) -> Mask:
    """For each frame but the last, which actions change suddenly after it."""
    slack = [
        0.0 if action.kind == "discrete" else SUDDEN_CHANGE * (action.high - action.low)
        for action in task.actions
    ]
    return np.abs(np.diff(actions, axis=0)) > slack


def reaction_ticks(task: TaskSpec) -> int:
    """Even a program answers the tick before. In a feedback law that one tick is the signal."""
    return max(round(task.reaction * RATE), 1)


def answered(task: TaskSpec, ticks: Ticks, frames: NDArray[np.intp]) -> NDArray[np.intp]:
    """For each demonstrated frame, the earlier one whose sight the teacher was answering."""
    lag = 1 if _passes_noise_on(ticks[frames[:NOISE_FRAMES]]) else reaction_ticks(task)
    earlier = np.maximum(frames - lag, 0)
    return np.where(observed(ticks)[earlier], earlier, frames)


def _passes_noise_on(ticks: Ticks) -> bool:
    """Whether an action jitters as the sensors did a tick before, as only a program's can."""
    enough = PASSED_ON + 4 * ticks["observation"].shape[1] / max(len(ticks), 1)
    if enough > 0.5:
        return False
    sights = np.sign(np.diff(ticks["observation"][:-1], 2, axis=0))
    moves = np.sign(np.diff(ticks["asked"][1:], 2, axis=0))
    explained = sights @ np.linalg.lstsq(sights, moves)[0]
    return bool((np.square(explained).sum(axis=0) > enough * np.square(moves).sum(axis=0)).any())


def with_mirror(task: TaskSpec, rows: Floats, channels: Sequence[Feature | Action]) -> Rows:
    """The rows, followed by their mirror images if the task declares that symmetry."""
    rows = rows.astype(np.float64)
    if not task.mirror:
        return rows
    names = [each.name for each in channels]
    twins = [names.index(getattr(each, "twin", "") or each.name) for each in channels]
    return np.concatenate([rows, rows[:, twins] * [-1 if each.flips else 1 for each in channels]])
