"""What each kind of lesson does to the model."""

import numpy as np
from numpy.typing import NDArray

from ..advice.editing import advised_actions
from ..skill.runs import Lesson, RunInfo, Ticks
from ..tasks.spec import TaskSpec
from .frames import demonstrated, observed, thinned
from .model import Model, Rows


def learn_lesson(model: Model, lesson: Lesson, run: RunInfo, ticks: Ticks) -> None:
    """`ticks` are those of the lesson's segment."""
    task = model.task
    shown = lesson.kind in ("demonstration", "takeover")
    frames = np.flatnonzero(demonstrated(task, ticks) if shown else observed(ticks))
    if not len(frames):
        return
    actions = advised_actions(task, run, ticks, lesson.edits)
    frames = frames[thinned(task, actions[frames], model.recipe.stride)]
    observations = with_mirror(task, ticks["observation"][frames], task.features)
    asked = with_mirror(task, ticks["asked"][frames], task.actions)
    actions = with_mirror(task, actions[frames], task.actions)
    if lesson.kind == "credit" and lesson.parameter == "-":
        _discredit(model, observations)
        return
    if lesson.kind == "advice" and len(model):
        change = actions - asked
        actions = _never_backwards(actions, change, model.predict(observations))
        _correct_older(model, observations, actions, change)
    times = (run.number << 32) + lesson.start + frames
    model.add(lesson.id, observations, actions, np.resize(times, len(actions)))


def with_mirror(task: TaskSpec, rows: NDArray[np.floating], channels: tuple) -> Rows:
    """The rows, followed by their mirror images if the task declares that symmetry."""
    rows = rows.astype(np.float64)
    if not task.mirror:
        return rows
    return np.concatenate([rows, rows * [-1 if each.flips else 1 for each in channels]])


def _never_backwards(advised: Rows, change: Rows, predicted: Rows) -> Rows:
    """The model may have moved on since the run. Advice must not take that progress back."""
    return np.where((advised - predicted) * change > 0, advised, predicted)


def _correct_older(model: Model, observations: Rows, advised: Rows, change: Rows) -> None:
    """Move the points near advice that lag it, by a share of the smaller of gap and change."""
    points = model.points
    distances, ids = points.nearest(observations, min(model.recipe.neighbors, len(points)))
    rows, columns = np.nonzero(distances < model.spacing.threshold(1))
    # Each older point follows the nearest advised one.
    order = np.argsort(distances[rows, columns], kind="stable")
    older, first = np.unique(ids[rows, columns][order], return_index=True)
    rows = rows[order][first]
    outputs, direction = points.outputs_at(older), np.sign(change[rows])
    lag = np.clip((advised[rows] - outputs) * direction, 0, np.abs(change[rows]))
    points.set_outputs(older, outputs + model.recipe.correction * lag * direction)


def _discredit(model: Model, observations: Rows) -> None:
    """Lower each point's weight by how much it had to do with the segment."""
    if not len(model):
        return
    blame = np.zeros(model.recipe.capacity)
    for observation in observations:
        ids, shares = model.points.influence(observation)
        blame[ids] = np.maximum(blame[ids], shares / shares.max())
    blamed = np.flatnonzero(blame)
    model.reweigh(blamed, 1 - (1 - model.recipe.discredit) * blame[blamed])
