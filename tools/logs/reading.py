"""Any log as samples for a skill."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ...controller.policy.frames import observed
from ...controller.skill.file import SkillFile
from ...controller.skill.fitting import stored_task
from ...controller.tasks.declaration import Declaration
from ...controller.tasks.declared import DeclaredTask
from .columns import open_columns
from .raw_table import read_raw_table, task_on_columns
from .samples import Samples, nothing_left
from .tabular import read_tabular

HOLD = 1.5  # s. A keyboard sends a command only when a key goes down.
BAG_SUFFIXES = (".bag", ".db3", ".mcap", ".zstd")


@dataclass(frozen=True)
class Log:
    """A file, and how its user wants it read."""

    path: Path
    observe: str | None = None
    act: str | None = None
    hold: float = HOLD

    @property
    def is_bag(self) -> bool:
        path = self.path
        return path.is_dir() or path.suffix.lower() in BAG_SUFFIXES or path.name == "metadata.yaml"


def read_log(log: Log, skill: SkillFile | None, declaration: Declaration | None = None) -> Samples:
    """For a skill's task; or, for a new skill, a declared task or one that the log suggests."""
    log.path.stat()
    task = stored_task(skill) if skill else declaration
    if log.is_bag:
        if skill and not task:
            raise ValueError(
                f"{skill.path} has the task {skill.task.name}, which cannot read a bag's raw "
                "sensors; import the bag into a new skill"
            )
        from .bag_samples import read_bag_samples

        return _sighted(log, read_bag_samples(log.path, task, log.observe, log.act, log.hold))
    columns = open_columns(log.path)
    if isinstance(task, Declaration):
        task = task_on_columns(task, columns)
    if isinstance(task, DeclaredTask):
        if samples := read_raw_table(columns, task, log.observe, log.act):
            return _sighted(log, samples)
        samples = read_tabular(columns, task.spec, log.observe, log.act)
        note = "these are ready inputs, not raw sensors, so they cannot be rederived"
        return replace(samples, notes=[*samples.notes, note], declared=task)
    return read_tabular(columns, skill.task if skill else None, log.observe, log.act)


def _sighted(log: Log, samples: Samples) -> Samples:
    seen = observed(samples.ticks)
    if seen.all():
        return samples
    left_out = samples.left_out | {"in which an input has no value": int(np.sum(~seen))}
    if not seen.any():
        raise nothing_left(log.path, left_out)
    ticks, sensors = samples.ticks[seen], samples.sensors[seen]
    return replace(samples, ticks=ticks, sensors=sensors, left_out=left_out)
