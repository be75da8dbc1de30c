"""The tables that a skill is exported as."""

from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

import numpy as np

from ...controller.advice.editing import advised_observations
from ...controller.policy.frames import answered, with_mirror
from ...controller.policy.learning import RUN_SHIFT
from ...controller.policy.model import Model
from ...controller.policy.trainer import Trainer
from ...controller.skill.file import SkillFile
from ...controller.skill.runs import Control, RunInfo
from ...controller.tasks.spec import Action
from ...controller.tasks.task_file import task_text
from ...fastcore import NeighborIndex
from .choice import ACTION, POINT, TICK
from .csv_files import SECONDS, Column, write_columns, write_records


def export_skill(skill: SkillFile, folder: Path) -> dict[str, int]:
    """The number of rows in each file. It overwrites nothing, and on failure leaves nothing."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise FileExistsError(f"{folder} already exists; give a new or empty folder")
    is_new = not folder.exists()
    folder.mkdir(parents=True, exist_ok=True)
    try:
        return _write_all(skill, folder)
    except BaseException:
        for path in folder.iterdir():
            path.unlink()
        if is_new:
            folder.rmdir()
        raise


def _write_all(skill: SkillFile, folder: Path) -> dict[str, int]:
    written = {
        "points.csv": write_columns(folder / "points.csv", _points(skill)),
        "lessons.csv": write_records(folder / "lessons.csv", *_lessons(skill)),
        "runs.csv": write_records(folder / "runs.csv", *_runs(skill)),
    }
    for run in skill.runs():
        if run.ticks:
            name = f"run-{run.number}.csv"
            written[name] = write_columns(folder / name, _ticks(skill, run))
    if skill.blueprint:
        (folder / "task.toml").write_text(task_text(skill.blueprint.declaration), "utf-8")
    return written


def _points(skill: SkillFile) -> list[Column]:
    """What the model holds: thinned, mirrored and corrected by advice."""
    model = Trainer(skill).model
    ids = model.points.ids()
    ids = ids[np.argsort(model.points.tags_at(ids), kind="stable")]
    observations = _unwarped(skill, model, ids)
    return [
        *((f.name, each, ()) for f, each in zip(skill.task.features, observations.T, strict=True)),
        *_actions(ACTION, skill.task.actions, model.actions_at(ids)),
        (f"{POINT}weight", model.points.weights_at(ids), ()),
    ]


def _unwarped(skill: SkillFile, model: Model, ids: np.ndarray) -> np.ndarray:
    """The recorded observation behind each point. Inverting the warp would only come close."""
    task, recorded = skill.task, []
    if not len(ids):
        return np.empty((0, len(task.features)))
    tags = model.points.tags_at(ids)
    for lesson in skill.lessons():
        frames = tags - (skill.run(lesson.run).number << RUN_SHIFT) - lesson.start
        frames = np.unique(frames[(frames >= 0) & (frames < lesson.stop - lesson.start)])
        if len(frames) and not lesson.undone:
            ticks = skill.ticks(lesson.run, lesson.start, lesson.stop)
            frames = np.union1d(frames, answered(task, ticks, frames))
            seen = advised_observations(task, ticks, lesson.edits)[frames]
            recorded.append(with_mirror(task, seen[np.isfinite(seen).all(axis=1)], task.features))
    candidates = np.concatenate(recorded)
    warped = model.metric.warp(candidates) / model.metric.scales
    index = NeighborIndex(warped.shape[1], len(warped))
    index.add(warped)
    _, nearest = index.query(model.points.inputs_at(ids) / model.metric.scales, k=1)
    return candidates[nearest[:, 0]]


def _ticks(skill: SkillFile, run: RunInfo) -> list[Column]:
    task, ticks = skill.task, skill.ticks(run.id, 0, run.ticks)
    inputs = zip(task.features, ticks["observation"].T, strict=True)
    pose = zip(("x", "y", "heading"), ticks["pose"].T, strict=True)
    return [
        (SECONDS, ticks["t"], ()),
        *((feature.name, values, ()) for feature, values in inputs),
        *_actions(ACTION, task.actions, ticks["asked"]),
        *_actions(f"{TICK}applied.", task.actions, ticks["applied"]),
        *((TICK + name, values, ()) for name, values in pose),
        (f"{TICK}control", ticks["control"], [each.name.lower() for each in Control]),
        (f"{TICK}support", ticks["support"], ()),
    ]


def _actions(prefix: str, actions: Sequence[Action], rows: np.ndarray) -> list[Column]:
    return [(prefix + a.name, each, a.labels) for a, each in zip(actions, rows.T, strict=True)]


def _lessons(skill: SkillFile) -> tuple[list[str], list[Sequence[object]]]:
    names = ["id", "kind", "run", "start", "stop", "operator", "parameter", "undone"]
    names += ["teacher", "primitive", "reward"]
    records = [vars(each) | {"run": skill.run(each.run).number} for each in skill.lessons()]
    return names, [[record[name] for name in names] for record in records]


def _runs(skill: SkillFile) -> tuple[list[str], list[Sequence[object]]]:
    names = ["number", "id", "began_with", "started", "ticks", "seconds", "distance", "outcome"]
    records = [
        vars(run) | {"started": datetime.fromtimestamp(run.started, UTC).isoformat(" ", "seconds")}
        for run in skill.runs()
    ]
    return names, [[record[name] for name in names] for record in records]
