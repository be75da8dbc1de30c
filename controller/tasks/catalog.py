"""Tasks by name."""

from collections.abc import Callable

from ...drivers.interface import Body
from .aibo import AIBO_TASKS
from .obstacle import ObstacleTask
from .positioning import PositioningTask
from .racetrack import racetrack
from .route import RouteTask
from .task import Site, Task

TASKS: dict[str, Callable[[Body, Site], Task]] = {
    "racetrack": racetrack,
    "route": RouteTask,
    "positioning": PositioningTask,
    "obstacle": ObstacleTask,
    **AIBO_TASKS,
}


def task_named(name: str) -> Callable[[Body, Site], Task]:
    if name.lower() not in TASKS:
        raise ValueError(f"unknown task {name!r}; choose from {', '.join(TASKS)}")
    return TASKS[name.lower()]


def make_task(name: str | None, body: Body, site: Site | None = None) -> Task:
    """The named task on this body, or with no name the first one that the body can do."""
    site = site or Site()
    if name is None and site.centreline:
        name = "racetrack"
    if name is not None:
        return task_named(name)(body, site)
    reasons = []
    for task in TASKS.values():
        try:
            return task(body, site)
        except ValueError as error:
            reasons.append(str(error))
    raise ValueError(f"no task fits this robot: {'; '.join(reasons)}")
