"""What each kind of lesson does to the model."""

import numpy as np

from ..advice.editing import advised_actions, advised_observations
from ..advice.operators import moves_the_goal
from ..skill.runs import Lesson, RunInfo, Ticks
from .corrections import carry_pace, correct_contradicted, discredit
from .frames import answered, demonstrated, observed, thinned, with_mirror
from .model import Model
from .sources import heat_of, source_of

RUN_SHIFT = 32  # a stored point's tag is its run's number, above this many bits of its tick


def learn_lesson(model: Model, lesson: Lesson, run: RunInfo, ticks: Ticks) -> None:
    """`ticks` are those of the lesson's segment."""
    task = model.task
    if lesson.kind == "rating":
        heat = heat_of(run, model.points.tags_at(model.points.ids()) >> RUN_SHIFT)
        model.rank_sources(model.standings.after(lesson.reward, lesson.shares, heat))
        return
    driven = lesson.kind in ("demonstration", "takeover")
    frames = np.flatnonzero(demonstrated(task, ticks) if driven else observed(ticks))
    if not len(frames):
        return
    actions = advised_actions(task, run, ticks, lesson.edits)
    seen = answered(task, ticks, frames) if driven else frames
    if lesson.kind == "import":  # a log's rows may be far apart in time
        kept = np.s_[:: 1 + len(frames) * (1 + task.mirror) // model.recipe.capacity]
    else:
        kept = thinned(task, actions[frames], model.recipe.stride)
    frames, seen = frames[kept], seen[kept]
    observations = advised_observations(task, ticks, lesson.edits)[seen]
    observations = model.metric.warp(with_mirror(task, observations, task.features))
    actions = with_mirror(task, actions[frames], task.actions)
    if lesson.kind == "credit" and lesson.parameter == "-":
        discredit(model, observations)
        return
    if lesson.kind == "advice" and len(model) and not moves_the_goal(lesson.edits):
        change = actions - with_mirror(task, ticks["asked"][frames], task.actions)
        # The model may have moved on since the run, and advice must not take that back. So an
        # action keeps its present value unless the advice goes further, in the advised direction.
        present = model.present(observations)
        actions = np.where((actions - present) * change > 0, actions, present)
        carry_pace(model, lesson.edits, observations, present, actions)
        correct_contradicted(model, observations, actions, change)
    times = np.resize((run.number << RUN_SHIFT) + lesson.start + frames, len(actions))
    model.add(lesson.id, source_of(lesson), observations, actions, times)
