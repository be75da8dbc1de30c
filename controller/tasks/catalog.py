"""Tasks by name."""

from ...drivers.interface import Body
from .racetrack import RacetrackTask
from .task import Task

TASKS: dict[str, type[Task]] = {"racetrack": RacetrackTask}


def make_task(name: str | None, body: Body) -> Task:
    """The named task on this body, or with no name the first one that the body can do."""
    if name is not None:
        if name.lower() not in TASKS:
            raise ValueError(f"unknown task {name!r}; choose from {', '.join(TASKS)}")
        return TASKS[name.lower()](body)
    reasons = []
    for task in TASKS.values():
        try:
            return task(body)
        except ValueError as error:
            reasons.append(str(error))
    raise ValueError(f"no task fits this robot: {'; '.join(reasons)}")
