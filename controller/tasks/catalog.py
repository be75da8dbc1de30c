"""Tasks by name."""

from collections.abc import Callable
from pathlib import Path

from ...drivers.interface import Body
from .aibo import AIBO_TASKS
from .declaration import Declaration, under
from .declared import DeclaredTask
from .obstacle import ObstacleTask
from .positioning import PositioningTask
from .racetrack import racetrack
from .route import RouteTask
from .task import Site, Task
from .task_file import read_task

TASKS: dict[str, Callable[[Body, Site], Task]] = {
    "racetrack": racetrack,
    "route": RouteTask,
    "positioning": PositioningTask,
    "obstacle": ObstacleTask,
    **AIBO_TASKS,
}


def name_or_file(text: str) -> str | Path:
    """What a person means by a task: a built-in one, or else a file."""
    if text.lower() in TASKS:
        return text.lower()
    path = Path(text).expanduser()
    if not (path.suffix or path.name != text or path.is_file()):
        raise ValueError(f"unknown task {text!r}; give a TOML file or one of {', '.join(TASKS)}")
    return path


def make_task(name: str | Path | Declaration | None, body: Body, site: Site | None = None) -> Task:
    """The task on this body, or with no name the first one that the body can do."""
    site = site or Site()
    if name is None and site.centreline:
        name = "racetrack"
    if isinstance(name, str):
        name = name_or_file(name)
    match name:
        case str():
            return TASKS[name](body, site)
        case Path():
            declaration = read_task(name)
            with under(name):
                return DeclaredTask(declaration, body, site)
        case Declaration():
            with under(f"the skill's task, {name.name}, does not fit this robot"):
                return DeclaredTask(name, body, site)
    reasons = []
    for task in TASKS.values():
        try:
            return task(body, site)
        except ValueError as error:
            reasons.append(str(error))
    raise ValueError(f"no task fits this robot: {'; '.join(reasons)}")
