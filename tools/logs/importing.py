"""A log into a skill, as one run and one lesson, or not at all."""

import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from ...controller.policy.recipe import Learner, Recipe
from ...controller.skill.copies import open_existing, remove_skill
from ...controller.skill.file import Chunk, SkillFile
from ...controller.skill.fitting import open_skill
from ...controller.skill.runs import Lesson, RunInfo, new_id
from ...controller.tasks.declaration import Declaration
from ..progress import progress_bar
from .reading import Log, read_log
from .samples import Samples

CHUNK_BYTES = 500_000


def import_log(
    path: Path, log: Log, declaration: Declaration | None = None, learner: Learner | None = None
) -> tuple[Samples, Lesson]:
    is_missing = not path.exists()
    if is_missing or (path.is_file() and not path.stat().st_size):
        samples = read_log(log, None, declaration)
        if is_missing:
            path.touch(exist_ok=False)  # one that appeared meanwhile is not ours to remove
        return samples, _found_skill(path, samples, Recipe(learner) if learner else Recipe())
    with open_existing(path) as skill:
        if learner not in (None, skill.recipe.learner):
            raise ValueError(f"{path} already has the learner {skill.recipe.learner}")
        if declaration and not _is_own_task(skill, declaration):
            raise ValueError(f"{path} has another task; leave out --task, or start a new skill")
        samples = read_log(log, skill)
        return samples, _store(skill, samples)


def _is_own_task(skill: SkillFile, given: Declaration) -> bool:
    """The skill's may have had its ranges filled in from a bag."""
    own = skill.origin
    if isinstance(own, str) or len(own.actions) != len(given.actions):
        return False
    filled = (
        replace(a, low=b.low if a.low is None else a.low, high=b.high if a.high is None else a.high)
        for a, b in zip(given.actions, own.actions, strict=True)
    )
    return replace(given, actions=tuple(filled)) == own


def _found_skill(path: Path, samples: Samples, recipe: Recipe) -> Lesson:
    try:
        declared = samples.declared
        with (
            open_skill(path, declared, recipe)
            if declared
            else SkillFile(path, (samples.task, recipe))
        ) as skill:
            return _store(skill, samples)
    except BlockingIOError:  # a robot has just made it
        raise
    except BaseException:
        remove_skill(path)
        raise


def _store(skill: SkillFile, samples: Samples) -> Lesson:
    ticks, actions = samples.ticks, samples.task.actions
    run = RunInfo(
        new_id(),
        "teacher",
        time.time(),
        low=tuple(each.low for each in actions),
        high=tuple(each.high for each in actions),
        seconds=float(ticks["t"][-1]),
        distance=float(np.hypot(*np.diff(ticks["pose"][:, :2], axis=0).T).sum(dtype=float)),
        outcome="imported",
    )
    lesson = Lesson(new_id(), "import", run.id, 0, len(ticks))
    step = 1 + CHUNK_BYTES // (ticks.itemsize + 4 * samples.sensors.shape[1])

    def chunks() -> Iterator[Chunk]:
        with progress_bar("storing", len(ticks)) as progress:
            for start in range(0, len(ticks), step):
                part = ticks[start : start + step]
                sensors = samples.sensors[start : start + step].astype("<f4").tobytes()
                yield Chunk(replace(run, ticks=start + len(part)), part.tobytes(), sensors, lesson)
                progress(len(part))

    skill.append(chunks(), None if samples.task == skill.task else samples.task)
    return lesson
