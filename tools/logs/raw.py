"""From raw sensors to ticks, through the task code that a robot runs."""

import numpy as np

from ...controller.skill.fitting import previous_actions
from ...controller.skill.runs import Ticks
from ...controller.tasks.declaration import Declaration
from ...controller.tasks.declared import DeclaredTask
from ...drivers.interface import Vector
from .samples import taught_ticks

_USUAL_SOURCES = {"sectors": "laser", "goal": "pose", "lane": "borders", "border": "borders"}


def sensors_read(declaration: Declaration) -> list[str]:
    """The sensors that the task's inputs come from."""
    names = (
        each.source or _USUAL_SOURCES.get(each.kind, each.name)
        for each in declaration.inputs
        if each.kind != "action"
    )
    return list(dict.fromkeys(names))


def observed_ticks(
    task: DeclaredTask, times: Vector, sensors: np.ndarray, actions: np.ndarray
) -> Ticks:
    if task.locator:
        raise ValueError(f"the task {task.spec.name} needs a goal, which a log does not hold")
    poses = task.pose_rows(sensors)
    seen = task.observe_rows(sensors, previous_actions(task.spec.actions, actions), poses)
    return taught_ticks(task.spec, times - times[0], seen, actions, poses)
