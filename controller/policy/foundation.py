"""What a skill's first demonstrations settle, before any lesson is learned."""

from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Rows
from ..skill.file import SkillFile
from ..skill.runs import SHOWN, Lesson, Ticks, tick_layout
from ..tasks.spec import TaskSpec
from .driven_metric import fit_driven_metric
from .frames import answered, demonstrated, observed, with_mirror
from .metric import Metric, fit_metric
from .model import Model
from .recipe import Recipe

MOST_POOLED = 250  # neighbours; more blur advice, and are no safer


@dataclass(frozen=True, eq=False)
class Foundation:
    lessons: list[Lesson]
    recipe: Recipe
    metric: Metric
    shown: Rows  # a sample of their actions

    def empty_model(self, task: TaskSpec, recipe: Recipe) -> Model:
        return Model(task, recipe, self.metric, self.shown)


def found(skill: SkillFile, early: list[Lesson], old: Foundation | None) -> Foundation:
    """From the first of the `early` lessons in which someone drove; `old` itself if it holds."""
    task, recipe, lessons, frames = skill.task, skill.recipe, [], 0
    for lesson in early:
        if lesson.kind in SHOWN and frames < recipe.scale_frames:
            lessons.append(lesson)
            frames += lesson.stop - lesson.start
    # One metric serves every learner.
    if old and old.lessons == lessons and replace(old.recipe, learner=recipe.learner) == recipe:
        return old if old.recipe == recipe else replace(old, recipe=recipe)
    parts = [_taught_ticks(skill, lesson) for lesson in lessons]
    ticks = np.concatenate([np.empty(0, tick_layout(task)), *parts])
    fit = fit_metric if any(each.kind == "import" for each in lessons) else fit_driven_metric
    metric = fit(task, recipe, ticks["observation"], ticks["asked"])
    pool = round(task.pooled * len(ticks) * (1 + task.mirror) / recipe.stride)
    metric = replace(metric, neighbors=max(metric.neighbors, min(pool, MOST_POOLED)))
    actions = ticks["asked"][:: 1 + len(ticks) // recipe.scale_frames]
    return Foundation(lessons, recipe, metric, with_mirror(task, actions, task.actions))


def _taught_ticks(skill: SkillFile, lesson: Lesson) -> Ticks:
    """Each with the observation that its action answered."""
    ticks = skill.ticks(lesson.run, lesson.start, lesson.stop)
    if lesson.kind == "import":
        return ticks[observed(ticks)]
    frames = np.flatnonzero(demonstrated(skill.task, ticks))
    taught = ticks[frames]
    taught["observation"] = ticks["observation"][answered(skill.task, ticks, frames)]
    return taught
