"""What each kind of lesson does to the model."""

import numpy as np

from ..advice.editing import advised_actions, advised_observations
from ..skill.runs import Lesson, RunInfo, Ticks
from .corrections import carry_pace, correct_contradicted, discredit
from .frames import answered, demonstrated, observed, thinned, with_mirror
from .model import Model


def learn_lesson(model: Model, lesson: Lesson, run: RunInfo, ticks: Ticks) -> None:
    """`ticks` are those of the lesson's segment."""
    task = model.task
    shown = lesson.kind in ("demonstration", "takeover")
    frames = np.flatnonzero(demonstrated(task, ticks) if shown else observed(ticks))
    if not len(frames):
        return
    actions = advised_actions(task, run, ticks, lesson.edits)
    if lesson.kind == "import":  # a log's rows may be far apart in time
        frames = frames[:: 1 + len(frames) * (1 + task.mirror) // model.recipe.capacity]
    else:
        frames = frames[thinned(task, actions[frames], model.recipe.stride)]
    seen = answered(task, ticks, frames) if shown else frames
    observations = advised_observations(task, ticks, lesson.edits)[seen]
    observations = model.metric.warp(with_mirror(task, observations, task.features))
    actions = with_mirror(task, actions[frames], task.actions)
    if lesson.kind == "credit" and lesson.parameter == "-":
        discredit(model, observations)
        return
    if lesson.kind == "advice" and len(model):
        change = actions - with_mirror(task, ticks["asked"][frames], task.actions)
        # The model may have moved on since the run, and advice must not take that back. So an
        # action keeps its present value unless the advice goes further, in the advised direction.
        present = model.within_limits(model.points.predict(observations))
        actions = np.where((actions - present) * change > 0, actions, present)
        carry_pace(model, lesson.edits, observations, present, actions)
        correct_contradicted(model, observations, actions, change)
    times = (run.number << 32) + lesson.start + frames
    model.add(lesson.id, observations, actions, np.resize(times, len(actions)))
