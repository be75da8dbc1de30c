"""Refusing another skill's records and ticks if no model could be derived from them."""

from collections.abc import Iterator

import numpy as np

from ..advice.operators import MAX_EDITS, WAS_THE_GOAL, Edit
from ..tasks.spec import TaskSpec
from .contents import Contents, Page, Pages
from .runs import Control, Lesson, RunInfo, Ticks, tick_layout

MAX_PRIMITIVES = 32
LARGEST = 1e12  # of a number outside its channel's range; well inside what the learners take


def check_sound(mine: Contents, new: Contents) -> None:
    runs = {run.id: run for run in (*mine.runs, *new.runs)}
    for run in new.runs:
        if not _limits_fit(mine.task, run):
            raise ValueError(f"run {run.number} is damaged: its limits do not fit the actions")
    for lesson in new.lessons:
        if fault := _fault(mine.task, lesson, runs.get(lesson.run)):
            raise ValueError(f"lesson {lesson.id!r:.80} {fault}")
    lessons = {lesson.id: lesson for lesson in (*mine.lessons, *new.lessons)}
    check_primitive_count({lesson.primitive for lesson in lessons.values()} - {""})
    for route in new.routes:
        if route.lesson not in lessons or {len(point) for point in route.points} != {2}:
            raise ValueError(f"the route of lesson {route.lesson!r:.80} is damaged")


def check_primitive_count(names: set[str]) -> None:
    if len(names) > MAX_PRIMITIVES:
        raise ValueError(f"a skill holds at most {MAX_PRIMITIVES} primitives")


def checked_pages(task: TaskSpec, run: RunInfo, pages: Pages) -> Iterator[tuple[int, Page]]:
    """Each page, with the count of ticks up to its end."""
    layout, stop, width = tick_layout(task), 0, None
    damaged = ValueError(f"run {run.number} is damaged")
    for page in pages(run):
        rows, rest = divmod(len(page.ticks), layout.itemsize)
        if rest or not rows or not _are_sound(task, np.frombuffer(page.ticks, layout)):
            raise damaged
        width = len(page.sensors) // (4 * rows) if width is None else width
        if len(page.sensors) != 4 * rows * width:
            raise damaged
        stop += rows
        yield stop, page
    if stop != run.ticks:
        raise damaged


def _largest(task: TaskSpec) -> float:
    return max(LARGEST, *(max(-x.low, x.high) for x in (*task.features, *task.actions)))


def _limits_fit(task: TaskSpec, run: RunInfo) -> bool:
    if not len(run.low) == len(run.high) == len(task.actions):
        return False
    largest = _largest(task)
    return all(
        -largest <= low <= high <= largest for low, high in zip(run.low, run.high, strict=True)
    )


def _fault(task: TaskSpec, lesson: Lesson, run: RunInfo | None) -> str | None:
    if not (run and 0 <= lesson.start < lesson.stop <= run.ticks):
        return "is on ticks that are missing"
    if len(lesson.edits) > MAX_EDITS or not all(_applies(task, edit) for edit in lesson.edits):
        return "makes a change that the task does not allow"
    if not all(0 <= round(share, 6) <= 1 for share in (lesson.reward, *lesson.shares.values())):
        return "has a rating outside 0 to 1"
    return None


def _applies(task: TaskSpec, edit: Edit) -> bool:
    if not (0 <= edit.start <= edit.stop <= 1 + 1e-9 and abs(edit.amount) <= _largest(task)):
        return False
    if edit.form == "goal":
        return WAS_THE_GOAL in task.operators
    return any(edit.action == action.name for action in task.actions)


def _are_sound(task: TaskSpec, ticks: Ticks) -> bool:
    sights = np.nan_to_num(ticks["observation"], posinf=0, neginf=0)  # where the task saw nothing
    columns = ticks["t"], ticks["pose"], ticks["asked"], ticks["applied"], sights
    known = (ticks["control"] <= max(Control)).all()
    return bool(known) and all((np.abs(each) <= _largest(task)).all() for each in columns)
