"""The frames that lessons hold, as the advice paper compares them in its section 5.1."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...controller.advice.editing import advised_actions
from ...controller.policy.frames import demonstrated, observed
from ...controller.policy.learning import RUN_SHIFT
from ...controller.skill.file import SkillFile
from ...controller.skill.runs import SHOWN, Lesson
from ...drivers.interface import Vector
from ...fastcore import NeighborIndex
from .trials import Row


class Frames(NamedTuple):
    observations: Vector
    actions: Vector  # as advised
    times: NDArray[np.int64]


@dataclass(frozen=True)
class Dataset:
    """Rows of an action and then an observation."""

    names: tuple[str, ...]  # of the columns
    first: Vector  # the first demonstrations
    added: Vector
    novelty: Vector  # for each added frame, its distance to the nearest of an earlier lesson


def frames_of(skill: SkillFile, lesson: Lesson) -> Frames:
    run, ticks = skill.run(lesson.run), skill.ticks(lesson.run, lesson.start, lesson.stop)
    kept = demonstrated(skill.task, ticks) if lesson.kind in SHOWN else observed(ticks)
    actions = advised_actions(skill.task, run, ticks, lesson.edits)
    times = (run.number << RUN_SHIFT) + lesson.start + np.flatnonzero(kept)
    return Frames(ticks["observation"][kept].astype(np.float64), actions[kept], times)


def dataset(skill: SkillFile, first_lessons: int, scales: Vector) -> Dataset:
    """Distances are between observations divided by `scales`."""
    task = skill.task
    lessons = [frames_of(skill, each) for each in skill.lessons() if not each.undone]
    rows = np.concatenate([np.hstack([each.actions, each.observations]) for each in lessons])
    index, novelty = NeighborIndex(len(scales), len(rows)), [np.empty(0)]
    for number, each in enumerate(lessons):
        if number >= first_lessons and len(each.times):
            novelty.append(index.query(each.observations / scales)[0][:, 0])
        index.add(each.observations / scales)
    names = *(f"asked {a.name}" for a in task.actions), *(each.name for each in task.features)
    first = sum(len(each.times) for each in lessons[:first_lessons])
    return Dataset(names, rows[:first], rows[first:], np.concatenate(novelty))


def effort(skill: SkillFile, since: int = 0) -> Row:
    """The lessons in force after the first `since`, and the frames that they span."""
    lessons = [each for each in skill.lessons() if not each.undone and each.kind != "rating"]
    frames = sum(each.stop - each.start for each in lessons[since:])
    return {"lessons": len(lessons) - since, "frames": frames}
