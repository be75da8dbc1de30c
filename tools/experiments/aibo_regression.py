"""The learners as function approximators on a task's demonstrations: Figures 3 and 4."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from ...controller.arrays import Rows
from ...controller.policy.frames import answered, demonstrated
from ...controller.policy.model import Model
from ...controller.policy.recipe import LEARNERS
from ...controller.safety.caution import NO_SUPPORT
from ...controller.skill.runs import Ticks, tick_layout
from ...controller.tasks.spec import TaskSpec
from ..scripted.classroom import Attempt, Classroom
from .trials import Row

Pairs = tuple[Rows, Rows]

QUERY_STRIDE = 4  # frames; out of step with those that the model keeps
SAMPLES_SEEN = (0, 250, 500, 1000, 2000, 3000, 4000)


def errors(room: Classroom) -> list[Row]:
    """A fold undoes one demonstration, so that the scales too come from the other four."""
    lessons = room.lessons()
    shown = [_pairs(room.task, room.ticks(each.run, each.start, each.stop)) for each in lessons]
    training = _scores(room, shown)
    folds = []
    for lesson, held_out in zip(lessons, shown, strict=True):
        room.put_lesson(replace(lesson, undone=True))
        folds.append(_scores(room, [held_out]))
        room.put_lesson(lesson)
    figures = np.hstack([training, np.mean(folds, axis=0)]).tolist()
    names = "training_mse", "training_confidence", "fold_mse", "fold_confidence"
    return [
        {"method": learner, **dict(zip(names, own, strict=True))}
        for learner, own in zip(LEARNERS, figures, strict=True)
    ]


def _scores(room: Classroom, demonstrations: Sequence[Pairs]) -> Rows:
    """For each learner: the error with each action's range as -1 to 1, and the confidence shown."""
    scores = []
    for learner in LEARNERS:
        room.switch(learner=learner)
        frames = [frame for pairs in demonstrations for frame in _replay(room.model, *pairs)]
        scores.append(np.mean(frames, axis=0))
    return np.array(scores)


def _replay(model: Model, sights: Rows, actions: Rows) -> Iterator[tuple[float, float]]:
    halves = [(each.high - each.low) / 2 for each in model.task.actions]
    guess = [0.0] * len(halves)
    for sight, action in zip(sights[::QUERY_STRIDE], actions[::QUERY_STRIDE], strict=True):
        prediction = model.assess(sight, guess)
        assert prediction
        guess, confidence = prediction.action, max(1 - prediction.support / NO_SUPPORT, 0)
        yield float(np.square((guess - action) / halves).mean()), 100 * confidence


def speeds(room: Classroom, stream: Iterator[Attempt]) -> list[Row]:
    """Samples predicted and learned in a second of CPU time, from an empty model onwards."""
    parts: list[Pairs] = []
    while sum(len(sights) for sights, _ in parts) < SAMPLES_SEEN[-1]:
        recorded = b"".join(chunk.ticks for chunk in next(stream).chunks)
        parts.append(_pairs(room.task, np.frombuffer(recorded, tick_layout(room.task))))
    sights, actions = map(np.concatenate, zip(*parts, strict=True))
    rows = []
    for learner in LEARNERS:
        room.switch(learner=learner)
        model = Model(room.task, room.recipe, room.model.metric, actions)
        for start, stop in pairwise(SAMPLES_SEEN):
            began = time.process_time()
            for sight, action in zip(sights[start:stop], actions[start:stop], strict=True):
                model.assess(sight, action)
                model.store(model.metric.warp(sight[None]), action[None])
            rate = (stop - start) / (time.process_time() - began)
            rows.append({"method": learner, "samples": stop, "per_second": rate})
    return rows


def _pairs(task: TaskSpec, ticks: Ticks) -> Pairs:
    frames = np.flatnonzero(demonstrated(task, ticks))
    sights = ticks["observation"][answered(task, ticks, frames)]
    return sights.astype(np.float64), ticks["asked"][frames].astype(np.float64)
