"""How well a skill predicts what it has not learned."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, cast

import numpy as np

from ...controller.policy.frames import answered, demonstrated, observed
from ...controller.policy.model import Model
from ...controller.policy.recipe import Learner, Recipe
from ...controller.policy.trainer import Trainer
from ...controller.skill.file import SkillFile
from ...controller.skill.runs import SHOWN, Lesson, RunInfo, Ticks
from ...controller.tasks.spec import Action, TaskSpec
from ...drivers.interface import Vector
from ..progress import progress_bar
from .derived_task import covering, emptied, is_derived
from .samples import Samples

MOST_TESTED = 50_000  # rows over all folds; past that, every so many
BLOCK = 2000  # rows predicted between updates of the progress bar

Figures = dict[str, dict[str, float | None]]


@dataclass(frozen=True)
class _Shown:
    """The frames of a lesson that show what to do."""

    lesson: Lesson
    frames: np.ndarray
    observations: np.ndarray
    actions: np.ndarray


def score_log(skill: SkillFile, samples: Samples) -> dict[str, Any]:
    model, shown = Trainer(skill).model, _shown(skill)
    if not (len(model) and shown):
        raise ValueError(f"{skill.path} has no demonstrations to predict from")
    truth, actions = samples.ticks["asked"].astype(float), samples.task.actions
    predicted = _predict(model, samples.ticks["observation"], "predicting")
    usual = _usual(actions, np.concatenate([each.actions for each in shown]))
    mean = _figures(actions, truth, np.broadcast_to(usual, truth.shape))
    return {"samples": len(truth), **_figures(actions, truth, predicted), "mean": mean}


def score_folds(skill: SkillFile, learners: list[Learner], folds: int) -> dict[str, Any]:
    """Each stretch of the demonstrations in turn is predicted from the rest.

    Advice is left out: it corrects a policy that had seen every stretch.
    """
    shown, actions = _shown(skill), skill.task.actions
    count = sum(len(each.frames) for each in shown)
    if count < 2 * folds:
        raise ValueError(f"{skill.path} has {count} demonstrated rows, too few for {folds} folds")
    observations = np.concatenate([each.observations for each in shown])
    taught = np.concatenate([each.actions for each in shown])
    truth, usual, predicted = [], [], {learner: [] for learner in learners}
    for fold in range(folds):
        start, stop = fold * count // folds, (fold + 1) * count // folds
        held, task = slice(start, stop), skill.task
        known = np.delete(taught, held, axis=0)
        if is_derived(task):  # even its ranges came from the data
            task = covering(emptied(task), np.delete(observations, held, axis=0), known)
        tested = slice(start, stop, 1 + (count - 1) // MOST_TESTED)
        truth.append(taught[tested].astype(float))
        usual.append(np.broadcast_to(_usual(actions, known), truth[-1].shape))
        recipe = replace(skill.recipe, learner=learners[0])
        rest = _Excerpt(skill, task, recipe, _lessons_outside(shown, start, stop))
        trainer = Trainer(cast(SkillFile, rest))
        for learner in learners:
            rest.recipe = replace(recipe, learner=learner)
            trainer.catch_up()
            model = trainer.model
            if not len(model):
                raise ValueError(f"{skill.path} has nothing to learn outside fold {fold + 1}")
            label = f"fold {fold + 1} of {folds}, {learner}"
            predicted[learner].append(_predict(model, observations[tested], label))
    truth = np.concatenate(truth)
    scores = {name: _figures(actions, truth, np.concatenate(predicted[name])) for name in learners}
    return {
        "samples": len(truth),
        "folds": folds,
        **scores[learners[0]],
        "mean": _figures(actions, truth, np.concatenate(usual)),
        "learners": scores,
    }


class _Excerpt:
    """As much of a skill as a trainer reads, with other lessons and settings."""

    def __init__(
        self, skill: SkillFile, task: TaskSpec, recipe: Recipe, kept: list[Lesson]
    ) -> None:
        self.task, self.recipe = task, recipe
        self.path = Path(f"{skill.path}-fold")  # no snapshot of the whole skill lies beside it
        self._skill, self._kept = skill, kept

    def lessons(self) -> list[Lesson]:
        return self._kept

    def run(self, id: str) -> RunInfo:
        return self._skill.run(id)

    def ticks(self, run: str, start: int, stop: int) -> Ticks:
        return self._skill.ticks(run, start, stop)


def _shown(skill: SkillFile) -> list[_Shown]:
    shown = []
    for lesson in skill.lessons():
        if lesson.kind in SHOWN and not lesson.undone:
            ticks = skill.ticks(lesson.run, lesson.start, lesson.stop)
            is_log = lesson.kind == "import"
            frames = np.flatnonzero(observed(ticks) if is_log else demonstrated(skill.task, ticks))
            seen = frames if is_log else answered(skill.task, ticks, frames)
            if len(frames):
                shown.append(
                    _Shown(lesson, frames, ticks["observation"][seen], ticks["asked"][frames])
                )
    return shown


def _lessons_outside(shown: list[_Shown], start: int, stop: int) -> list[Lesson]:
    """The lessons, cut so as to leave out rows `start` to `stop - 1` of all their frames."""
    lessons, passed = [], 0
    for each in shown:
        lesson, ticks = each.lesson, each.lesson.start + each.frames
        for part in (ticks[: max(start - passed, 0)], ticks[max(stop - passed, 0) :]):
            if len(part):
                lessons.append(replace(lesson, start=int(part[0]), stop=int(part[-1]) + 1))
        passed += len(ticks)
    return lessons


def _predict(model: Model, observations: np.ndarray, label: str) -> Vector:
    blocks = []
    with progress_bar(label, len(observations)) as progress:
        for start in range(0, len(observations), BLOCK):
            blocks.append(model.predict(observations[start : start + BLOCK].astype(float)))
            progress(len(blocks[-1]))
    return np.concatenate(blocks)


def _usual(actions: tuple[Action, ...], taught: np.ndarray) -> Vector:
    """Each action's mean; of a discrete one, its commonest value."""
    usual = taught.mean(axis=0, dtype=float)
    for column, action in enumerate(actions):
        if action.kind == "discrete":
            values, counts = np.unique(taught[:, column], return_counts=True)
            usual[column] = values[counts.argmax()]
    return usual


def _figures(actions: tuple[Action, ...], truth: Vector, predicted: Vector) -> Figures:
    """Mean squared error over the truth's variance, which is None if the truth never varies.

    Labels have no order, so a discrete action counts as one indicator for each value.
    """
    figures: Figures = {"nmse": {}, "rmse": {}, "accuracy": {}}
    for action, true, guess in zip(actions, truth.T, predicted.T, strict=True):
        if action.kind == "discrete":
            right = figures["accuracy"][action.name] = float(np.mean(np.rint(guess) == true))
            shares = np.unique(true, return_counts=True)[1] / len(true)
            error, variance = 2 * (1 - right), 1 - float(shares @ shares)
        else:
            error, variance = float(np.mean((guess - true) ** 2)), float(true.var())
            figures["rmse"][action.name] = error**0.5
        figures["nmse"][action.name] = error / variance if np.ptp(true) else None
    return figures
