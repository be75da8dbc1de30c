"""What a skill holds, as plain data, and what one skill has that another lacks."""

import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from ..advice.operators import Operator
from ..policy.recipe import Recipe
from ..tasks.declaration import Declaration
from ..tasks.spec import TaskSpec
from .runs import Lesson, RunInfo, tick_layout

INTERRUPTED = "interrupted"


@dataclass(frozen=True)
class Route:
    """The path that a lesson drove, as rows of x, y in the start mark's frame."""

    lesson: str
    points: tuple[tuple[float, ...], ...]
    closed: bool


@dataclass(frozen=True)
class Page:
    """Some consecutive ticks of a run, and their raw sensors."""

    ticks: bytes
    sensors: bytes


Pages = Callable[[RunInfo], Iterable[Page]]


@dataclass(frozen=True)
class Contents:
    """All of a skill but its ticks."""

    task: TaskSpec
    recipe: Recipe
    declaration: Declaration | None = None
    body: str = ""  # JSON; with `declaration`, the blueprint of a task that came from a file
    runs: tuple[RunInfo, ...] = ()
    lessons: tuple[Lesson, ...] = ()
    routes: tuple[Route, ...] = ()
    operators: tuple[Operator, ...] = ()  # those that teachers built
    # How often each lesson or operator was changed. Of two versions, the more changed is the newer,
    # so no clock has to be trusted.
    changes: dict[str, int] = field(default_factory=dict)

    def emptied(self) -> "Contents":
        return Contents(self.task, self.recipe, self.declaration, self.body)

    def count(self, record: Lesson | Operator) -> int:
        return self.changes.get(key_of(record), 0)

    def without_unused_runs(self) -> "Contents":
        used = {lesson.run for lesson in self.lessons}
        return replace(self, runs=tuple(run for run in self.runs if run.id in used))


def key_of(record: Lesson | Operator) -> str:
    return f"lesson {record.id}" if isinstance(record, Lesson) else f"operator {record.name}"


def check_alike(mine: Contents, theirs: Contents) -> None:
    """Refuse a skill whose recorded ticks would mean something else here."""
    ours, others = _meaning(mine), _meaning(theirs)
    for part in (*ours, *others):
        if part not in ours or part not in others:
            raise ValueError(f"the skills do not fit each other: only one has the {part}")
        if ours[part] != others[part]:
            raise ValueError(f"the skills do not fit each other: they differ in the {part}")


def news(mine: Contents, theirs: Contents) -> Contents:
    """What `mine` must add or replace to hold `theirs` too."""
    check_alike(mine, theirs)
    known = _by_key(mine)
    lessons = [_newer_lesson(mine, theirs, known.get(key_of(x)), x) for x in theirs.lessons]
    operators = tuple(
        each
        for each in theirs.operators
        if key_of(each) not in known or theirs.count(each) > mine.count(each)
    )
    routed = {route.lesson for route in mine.routes}
    routes = tuple(route for route in theirs.routes if route.lesson not in routed)
    held, rewritten = {run.id: run for run in mine.runs}, route_runs(theirs, routes)
    runs = tuple(
        replace(run, outcome=run.outcome or INTERRUPTED)
        for run in theirs.runs
        if _is_fuller(run, held.get(run.id), run.id in rewritten)
    )
    found = replace(
        theirs, runs=runs, lessons=(*filter(None, lessons),), routes=routes, operators=operators
    )
    counts = {
        key: max(theirs.changes.get(key, 0), mine.changes.get(key, 0)) for key in _by_key(found)
    }
    return replace(found, changes={key: count for key, count in counts.items() if count})


def conflicts(mine: Contents, theirs: Contents) -> list[str]:
    """The lessons and operators that differ although neither version is the newer."""
    known = _by_key(mine)
    return [
        key
        for key, record in _by_key(theirs).items()
        if key in known
        and mine.count(record) == theirs.count(record)
        and vars(record) | {"stop": 0} != vars(known[key]) | {"stop": 0}
    ]


def route_runs(contents: Contents, routes: Iterable[Route]) -> set[str]:
    """Making a route rewrites the observations of its run."""
    lessons = {route.lesson for route in routes}
    return {lesson.run for lesson in contents.lessons if lesson.id in lessons}


def paged(task: TaskSpec, run: RunInfo, page: Callable[[str, int, int], Page]) -> Iterator[Page]:
    """A whole run, from a source that gives the next page of a range of ticks."""
    start, size = 0, tick_layout(task).itemsize
    while start < run.ticks:
        yield (found := page(run.id, start, run.ticks))
        start += len(found.ticks) // size


def _meaning(contents: Contents) -> dict[str, object]:
    task, declaration = contents.task, contents.declaration
    parts: dict[str, object] = {
        **{f"input {x.name}": (at, x.unit, x.low, x.high) for at, x in enumerate(task.features)},
        **{
            f"action {x.name}": (at, x.unit, x.low, x.high, x.labels)
            for at, x in enumerate(task.actions)
        },
    }
    if declaration:
        parts["task file"] = True
        for at, x in enumerate(json.loads(contents.body)["sensors"]):
            beams = x["laser"] and [round(x["laser"][key], 3) for key in ("first", "step")]
            parts[f"sensor {x['name']}"] = at, x["size"], x["unit"], beams
        for x in declaration.inputs:
            parts[f"definition of {x.name}"] = replace(x, emphasis=None, flips=None, twin=None)
    return parts


def _by_key(contents: Contents) -> dict[str, Any]:
    return {key_of(each): each for each in (*contents.lessons, *contents.operators)}


def _newer_lesson(
    mine: Contents, theirs: Contents, known: Lesson | None, lesson: Lesson
) -> Lesson | None:
    if known is None:
        return lesson
    stop = max(known.stop, lesson.stop)  # a copy made during a demonstration has only its start
    changed = replace(known, undone=lesson.undone, reward=lesson.reward, shares=lesson.shares)
    if replace(changed, stop=lesson.stop) != lesson:
        raise ValueError(f"two different lessons have the id {lesson.id!r:.80}")
    if theirs.count(lesson) > mine.count(lesson):
        return replace(changed, stop=stop)
    return replace(known, stop=stop) if stop > known.stop else None


def _is_fuller(run: RunInfo, known: RunInfo | None, rewritten: bool) -> bool:
    if known is None:
        return True
    if known.outcome is None or run.ticks < known.ticks:
        return False
    ended = known.outcome == INTERRUPTED and run.outcome not in (None, INTERRUPTED)
    return run.ticks > known.ticks or ended or rewritten
