"""Opening a skill for a task. If the task's file has changed, every run is derived anew."""

import logging
import math
from contextlib import ExitStack
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np

from ...drivers.interface import Body, Sensor
from ..advice.operators import moves_the_goal
from ..policy.recipe import Recipe
from ..records import from_plain
from ..tasks.declaration import under
from ..tasks.declared import DeclaredTask
from ..tasks.spec import RATE, Action
from ..tasks.task import Task
from .file import Blueprint, SkillFile
from .runs import RunInfo, Ticks, tick_layout

BEAM_TOLERANCE = math.radians(0.5)

log = logging.getLogger(__name__)


def open_skill(path: Path, task: Task, recipe: Recipe | None = None) -> SkillFile:
    """Be the skill's one writer. `recipe` is for a new skill. A refusal changes nothing."""
    recipe, blueprint = recipe or Recipe(), None
    if isinstance(task, DeclaredTask):
        blueprint = Blueprint(task.declaration, asdict(task.body, dict_factory=_finite))
        recipe = _paced(recipe, task)
    with ExitStack() as opened:
        skill = opened.enter_context(SkillFile(path, (task.spec, recipe), blueprint))
        check_fit(skill, task)
        if isinstance(task, DeclaredTask) and blueprint and _has_changed(skill, task):
            with under(f"{path} is unchanged, because it cannot be rederived"):
                skill.put_task(
                    task.spec,
                    blueprint,
                    _paced(skill.recipe, task),
                    lambda run: _rederived(skill, task, run),
                )
            if skill.runs():
                log.warning("The task has changed, so every run of %s was rederived.", path)
        opened.pop_all()
    return skill


def stored_task(skill: SkillFile) -> DeclaredTask | None:
    """The skill's task on the body that it was taught with; None if the task is built in."""
    if skill.blueprint is None:
        return None
    return DeclaredTask(skill.blueprint.declaration, from_plain(Body, skill.blueprint.body))


def check_fit(skill: SkillFile, task: Task) -> None:
    """Refuse a task or robot with which the skill's runs would mean something else."""
    taught = stored_task(skill)
    if taught is None and not isinstance(task, DeclaredTask):
        return skill.task.check_channels(task.spec)
    if taught is None or not isinstance(task, DeclaredTask):
        kind = "task file" if taught else "built-in task"
        raise ValueError(
            f"{skill.path} was taught with the {kind} {skill.task.name}; "
            "leave out the task, or start a new skill"
        )
    if not skill.runs():
        return
    with under(f"{skill.path} does not fit this robot and task, and is unchanged"):
        _compare("sensors", *([*map(_sensor_text, each.body.sensors)] for each in (taught, task)))
        _compare(
            "actions", *([*map(_action_text, each.actions)] for each in (skill.task, task.spec))
        )
        for (sensor, old), (_, new) in zip(taught.body.lasers, task.body.lasers, strict=True):
            turned = np.exp(1j * old.angles(sensor.size)) - np.exp(1j * new.angles(sensor.size))
            if abs(turned).max() > BEAM_TOLERANCE:
                raise ValueError(f"the beams of {sensor.name} point other ways than they did")
        if not task.locator and any(moves_the_goal(each.edits) for each in skill.lessons()):
            raise ValueError("some of its advice moves the goal, so it needs an input of that kind")
    if not _has_changed(skill, task):
        skill.task.check_channels(task.spec)


def previous_actions(actions: tuple[Action, ...], applied: np.ndarray) -> np.ndarray:
    """For each tick of a run, the action applied before it. A run begins at rest."""
    held = [each.kind != "rate" and not each.internal for each in actions]
    return np.concatenate([applied[:1] * held, applied[:-1]])


def _has_changed(skill: SkillFile, task: DeclaredTask) -> bool:
    """With no runs there is nothing to lose, so the skill takes on whatever it is given."""
    return skill.origin != task.declaration or not skill.runs()


def _rederived(skill: SkillFile, task: DeclaredTask, run: RunInfo) -> Ticks:
    old, sensors = skill.ticks(run.id, 0, run.ticks), skill.sensors(run.id)
    new = np.zeros(run.ticks, tick_layout(task.spec))
    kept = [name for name in new.dtype.names or () if name != "observation"]
    new[kept] = old[kept]
    if not sensors.size:
        if any(each.run == run.id and not each.undone for each in skill.lessons()):
            raise ValueError(f"run {run.number} was imported with no raw sensors; undo it first")
        new["observation"] = np.nan
        return new
    # With a goal, the recorded pose may have come from a fix, which one row cannot give back.
    had_goal = sensors.shape[1] > task.body.width
    if not had_goal:
        new["pose"] = task.pose_rows(sensors)
    if task.locator and not had_goal and all(each.run != run.id for each in skill.lessons()):
        new["observation"] = np.nan
        return new
    with under(f"run {run.number}"):
        previous = previous_actions(task.spec.actions, old["applied"])
        new["observation"] = task.observe_rows(sensors, previous, new["pose"])
    return new


def _paced(recipe: Recipe, task: DeclaredTask) -> Recipe:
    rate = task.declaration.rate
    return replace(recipe, stride=round(RATE / rate)) if rate else recipe


def _finite(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """JSON has no infinity, and it is the default wherever it may stand."""
    return {key: value for key, value in pairs if value not in (math.inf, -math.inf)}


def _sensor_text(sensor: Sensor) -> str:
    return f"{sensor.name} ({sensor.size} {'beams' if sensor.laser else 'x'} in {sensor.unit!r})"


def _action_text(action: Action) -> str:
    return f"{action.name} ({', '.join(action.labels) or f'{action.kind} in {action.unit!r}'})"


def _compare(what: str, taught: list[str], found: list[str]) -> None:
    if taught != found:
        lost = ", ".join(each for each in taught if each not in found)
        gained = ", ".join(each for each in found if each not in taught)
        changes = [f"{verb} {text}" for verb, text in (("lack", lost), ("add", gained)) if text]
        raise ValueError(f"the {what} now {' and '.join(changes) or 'come in another order'}")
