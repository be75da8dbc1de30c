"""A skill on disk. docs/skill-file.md describes the format."""

import json
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np

from ..advice.operators import Operator, Operators
from ..policy.recipe import Recipe
from ..tasks.declaration import Declaration
from ..tasks.spec import RATE, TaskSpec
from .chunks import delete_chunks, insert_chunk, read_rows, rewrite_ticks
from .contents import INTERRUPTED, Contents, Page, Pages, Route, key_of, news, paged
from .database import (
    SCHEMA,
    check_records,
    connect,
    lock_for_writing,
    snapshot_path,
    storage_errors,
)
from .runs import Lesson, RunInfo, Ticks, tick_layout
from .soundness import check_sound, checked_pages
from .tables import Table

MAX_UNUSED_TICKS = 5 * 3600 * RATE  # runs that no lesson uses are pruned past this, oldest first
PAGE_BYTES = 128 * 1024


@dataclass(frozen=True)
class Chunk:
    """The newest ticks of a run, and the run and its demonstration as they stand after them."""

    run: RunInfo
    ticks: bytes
    sensors: bytes
    lesson: Lesson | None = None
    lesson_goes_on: bool = False


@dataclass(frozen=True)
class Blueprint:
    """What it takes to rebuild a task that came from a file, with no file and no robot."""

    declaration: Declaration
    body: dict[str, Any]  # plain data, so that a laptop reads a skill without the drivers


class SkillFile:
    """Safe to share among threads. A method that writes returns once its change is on disk.

    Runs, lessons and operators are also held in memory, so listing them never waits for the disk.
    """

    def __init__(
        self,
        path: Path,
        create: tuple[TaskSpec, Recipe] | None = None,
        blueprint: Blueprint | None = None,
    ) -> None:
        """With `create`, be the file's one writer, and make it if it is missing.

        A `blueprint` goes into a new file. `open_skill` gives it, and fits an old file to it.
        """
        self.path = path
        self.revision = 0
        self._lock = threading.RLock()
        with storage_errors(path), ExitStack() as opened:
            if create:
                opened.enter_context(closing(lock_for_writing(path)))
            self._database, blank = connect(path, create=bool(create))
            opened.callback(self._database.close)
            self._settings_table = Table(self._database, "settings")
            self._operator_table = Table(self._database, "operators")
            self._run_table = Table(self._database, "runs")
            self._lesson_table = Table(self._database, "lessons")
            self._database.execute("PRAGMA synchronous = FULL")
            if create and blank:
                self._lay_out(*create, blueprint)
            self._load()
            if create:
                if blueprint is None:
                    self.task.check_channels(create[0])
                self._close_interrupted_runs()
            self._opened = opened.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        with self._lock:
            self._opened.close()

    @property
    def origin(self) -> str | Declaration:
        """What `make_task` needs to make this skill's task again."""
        return self.blueprint.declaration if self.blueprint else self.task.name

    def runs(self) -> list[RunInfo]:
        return list(self._runs.values())

    def run(self, id: str) -> RunInfo:
        if run := self._runs.get(id):
            return run
        raise ValueError(f"there is no run {id[:40]!r}")

    def lessons(self) -> list[Lesson]:
        """Every finished lesson in order, undone or not."""
        return [each for each in list(self._lessons.values()) if each.id != self._growing]

    def lesson(self, id: str) -> Lesson | None:
        return self._lessons.get(id) if id != self._growing else None

    def ticks(self, run: str, start: int, stop: int) -> Ticks:
        info, width = self._holding(run, start, stop), self._layout.itemsize
        with self._lock, storage_errors(self.path):
            parts = read_rows(self._database, "ticks", info, start, stop, width)
            return np.frombuffer(b"".join(parts), self._layout)

    def sensors(self, run: str) -> np.ndarray:
        """A row per tick: the body's raw sensors, then x, y and heading of each mark."""
        info = self.run(run)
        with self._lock, storage_errors(self.path):
            parts = read_rows(self._database, "sensors", info, 0, info.ticks)
            values = np.frombuffer(bytearray().join(parts), "<f4")
        return values.reshape(info.ticks, len(values) // max(info.ticks, 1))

    def page(self, run: str, start: int, stop: int) -> Page:
        """The first of ticks `start` to `stop - 1`, as many as make about PAGE_BYTES."""
        info = self._holding(run, start, stop)
        with self._lock, storage_errors(self.path):
            (first,) = read_rows(self._database, "sensors", info, start, start + 1)
            stop = min(stop, start + 1 + PAGE_BYTES // (len(first) + self._layout.itemsize))
            parts = read_rows(self._database, "sensors", info, start, stop)
            sensors = b"".join(parts)
            return Page(self.ticks(run, start, stop).tobytes(), sensors)

    def pages(self, run: RunInfo) -> Iterator[Page]:
        return paged(self.task, run, self.page)

    def contents(self) -> Contents:
        """As it stands at one moment."""
        with self._lock:
            blueprint = self.blueprint
            return Contents(
                self.task,
                self.recipe,
                blueprint.declaration if blueprint else None,
                json.dumps(blueprint.body) if blueprint else "",
                tuple(self.runs()),
                tuple(self.lessons()),
                tuple(self.routes()),
                tuple(self._built.values()),
                self._changes.copy(),
            )

    def routes(self) -> list[Route]:
        """Oldest first, those of undone lessons too."""
        return list(self._routes.values())

    def put_route(self, route: Route, observations: np.ndarray) -> None:
        """Store a route, and what the ticks of its lesson would have observed of it."""
        with self._lock:
            lesson = self._lessons[route.lesson]
            ticks = self.ticks(lesson.run, 0, self.run(lesson.run).ticks).copy()
            ticks["observation"][lesson.start : lesson.stop] = observations
            with self._transaction():
                self._put_routes([route])
                self._rewrite_ticks(lesson.run, ticks)
            self._routes[route.lesson] = route
            self.revision += 1

    def put_recipe(self, recipe: Recipe) -> None:
        with self._lock:
            with self._transaction():
                self._settings_table.put({"recipe": recipe})
            self.recipe = recipe
            self.revision += 1

    def put_task(
        self,
        task: TaskSpec,
        blueprint: Blueprint,
        recipe: Recipe,
        derive: Callable[[RunInfo], Ticks],
    ) -> None:
        """Change the task and every run's ticks: all of it, or on an error none."""
        with self._lock:
            with self._transaction():
                built = self._operator_table.get(Operator)
                operators = _operators(task, built)
                for each in built:  # it may be built on one that the task no longer has
                    operators.including(each)
                for run in self.runs():
                    if run.ticks:
                        self._rewrite_ticks(run.id, derive(run))
                self._settings_table.put({"task": task, "recipe": recipe, **vars(blueprint)})
            self._load()
            self.revision += 1

    def append(self, chunks: Iterable[Chunk], widened: TaskSpec | None = None) -> None:
        """`widened` replaces the task: the same channels, with wider ranges or more labels."""
        with self._lock:
            runs: dict[str, RunInfo] = {}
            lessons: dict[str, Lesson] = {}
            growing = self._growing
            with self._transaction():
                for chunk in chunks:
                    runs[chunk.run.id] = chunk.run
                    self._insert_ticks(chunk)
                    if chunk.lesson:
                        lessons[chunk.lesson.id] = chunk.lesson
                    growing = chunk.lesson.id if chunk.lesson and chunk.lesson_goes_on else None
                runs = self._numbered(runs.values())
                self._run_table.put(runs)
                self._lesson_table.put(lessons)
                if widened:
                    self._settings_table.put({"task": widened})
            self.task = widened or self.task
            changed = growing != self._growing or any(
                run.outcome or run.id not in self._runs for run in runs.values()
            )
            self._runs |= runs
            # In this order, no other thread sees a lesson that is still growing.
            self._growing = growing or self._growing
            self._lessons |= lessons
            self._growing = growing
            self.revision += changed

    def put_lesson(self, lesson: Lesson) -> None:
        """Add a lesson, or replace the one with its id where it stands."""
        with self._lock:
            self.run(lesson.run)  # it may just have been pruned
            changes = self._counted(self._lessons.get(lesson.id), lesson)
            with self._transaction():
                self._lesson_table.put({lesson.id: lesson})
                self._put_changes(changes)
            self._changes |= changes
            self._lessons[lesson.id] = lesson
            self.revision += 1

    def put_operator(self, operator: Operator) -> None:
        with self._lock:
            grown = self.operators.including(operator)
            changes = self._counted(self._built.get(operator.name), operator)
            with self._transaction():
                self._operator_table.put({operator.name: operator})
                self._put_changes(changes)
            self._changes |= changes
            self.operators, self._built[operator.name] = grown, operator
            self.revision += 1

    def merge(self, theirs: Contents, pages: Pages) -> Contents:
        """Take what another skill has and this one lacks: all of it, or on an error none.

        Returns what was taken. A new run is numbered after all that are here.
        """
        with self._lock:
            mine = self.contents()
            new = news(mine, theirs)
            check_sound(mine, new)
            built = self._built | {each.name: each for each in new.operators}
            operators = _operators(self.task, built.values())
            for each in new.operators:
                operators.including(each)
            runs, lessons = self._numbered(new.runs), {each.id: each for each in new.lessons}
            with self._transaction():
                for run in new.runs:
                    delete_chunks(self._database, run.id)
                    for stop, page in checked_pages(self.task, run, pages):
                        self._insert_ticks(Chunk(replace(run, ticks=stop), **vars(page)))
                self._run_table.put(runs)
                self._lesson_table.put(lessons)
                self._operator_table.put({each.name: each for each in new.operators})
                self._put_routes(new.routes)
                self._put_changes(new.changes)
            self._runs |= runs
            self._lessons |= lessons
            self._routes |= {each.lesson: each for each in new.routes}
            self._changes |= new.changes
            self.operators, self._built = operators, built
            self.revision += new != new.emptied()
            return new

    def line_up_with(self, leader: Contents) -> None:
        """Order the lessons and number the runs as another copy does; what it lacks comes last."""
        with self._lock:
            runs = {x.id: replace(self._runs[x.id], number=x.number) for x in leader.runs}
            newest = max((run.number for run in leader.runs), default=0)
            taken = {run.number for run in leader.runs}
            for run in self.runs():
                if run.id not in runs:
                    fits = run.number < newest and run.number not in taken
                    newest += not fits
                    runs[run.id] = run if fits else replace(run, number=newest)
                    taken.add(runs[run.id].number)
            lessons = {x.id: self._lessons[x.id] for x in leader.lessons} | self._lessons
            in_order = sorted(runs.values(), key=lambda run: run.number)
            if runs != self._runs:  # a stored point remembers its run by number
                snapshot_path(self.path).unlink(missing_ok=True)
            with self._transaction():
                self._run_table.clear()
                self._lesson_table.clear()
                self._run_table.put({run.id: run for run in in_order})
                self._lesson_table.put(lessons)
            self._load()
            self.revision += 1

    def prune(self, keep_ticks: int = MAX_UNUSED_TICKS) -> None:
        """Drop the oldest runs that no lesson uses. An undone lesson counts, for redo."""
        with self._lock:
            used = {lesson.run for lesson in self._lessons.values()}
            unused = [run for run in self.runs()[:-1] if run.id not in used]
            excess = sum(run.ticks for run in unused) - keep_ticks
            while excess > 0:
                run = unused.pop(0)
                with self._transaction():
                    delete_chunks(self._database, run.id)
                    self._run_table.delete(run.id)
                del self._runs[run.id]
                excess -= run.ticks
                self.revision += 1

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        with storage_errors(self.path), self._database:
            self._database.execute("BEGIN IMMEDIATE")
            yield

    def _holding(self, run: str, start: int, stop: int) -> RunInfo:
        info = self.run(run)
        if not 0 <= start < stop <= info.ticks:
            raise ValueError(
                f"the range {start} to {stop} is empty or outside the run, "
                f"which has {info.ticks} ticks"
            )
        return info

    def _numbered(self, runs: Iterable[RunInfo]) -> dict[str, RunInfo]:
        numbered, newest = {}, max((run.number for run in self.runs()), default=0)
        for run in runs:
            known = self._runs.get(run.id)
            newest += known is None
            numbered[run.id] = replace(run, number=known.number if known else newest)
        return numbered

    def _counted(self, old: Lesson | Operator | None, new: Lesson | Operator) -> dict[str, int]:
        key = key_of(new)
        return {} if old in (None, new) else {key: self._changes.get(key, 0) + 1}

    def _put_changes(self, changes: dict[str, int]) -> None:
        if changes:
            self._settings_table.put({"changes": self._changes | changes})

    def _put_routes(self, routes: Iterable[Route]) -> None:
        self._settings_table.put({f"route {each.lesson}": each for each in routes})

    def _insert_ticks(self, chunk: Chunk) -> None:
        if chunk.ticks:
            stop = chunk.run.ticks
            start = stop - len(chunk.ticks) // self._layout.itemsize
            insert_chunk(self._database, chunk.run.id, start, stop, chunk.ticks, chunk.sensors)

    def _rewrite_ticks(self, run: str, ticks: Ticks) -> None:
        rewrite_ticks(self._database, run, ticks.tobytes(), ticks.itemsize)

    def _lay_out(self, task: TaskSpec, recipe: Recipe, blueprint: Blueprint | None) -> None:
        self._database.execute("PRAGMA journal_mode = WAL")
        with self._transaction():
            for statement in SCHEMA:
                self._database.execute(statement)
            self._settings_table.put({"task": task, "recipe": recipe})
            self._settings_table.put(vars(blueprint) if blueprint else {})

    def _load(self) -> None:
        with self._database:
            self._database.execute("BEGIN")  # one consistent view, even while a robot writes
            check_records(self._database)
            (self.task,) = self._settings_table.get(TaskSpec, "task")
            (self.recipe,) = self._settings_table.get(Recipe, "recipe")
            parts = self._settings_table.get(Declaration, "declaration")
            self.blueprint = next(
                map(Blueprint, parts, self._settings_table.get(dict, "body")), None
            )
            self._built = {each.name: each for each in self._operator_table.get(Operator)}
            self._routes = {
                each.lesson: each for each in self._settings_table.get(Route, "route %")
            }
            self._changes = next(iter(self._settings_table.get(dict[str, int], "changes")), {})
            self._runs = {run.id: run for run in self._run_table.get(RunInfo)}
            self._lessons = {lesson.id: lesson for lesson in self._lesson_table.get(Lesson)}
        self.operators = _operators(self.task, self._built.values())
        self._layout = tick_layout(self.task)
        self._growing: str | None = None  # the demonstration being driven now

    def _close_interrupted_runs(self) -> None:
        cut_short = [replace(run, outcome=INTERRUPTED) for run in self.runs() if not run.outcome]
        if cut_short:
            self.append(Chunk(run, b"", b"") for run in cut_short)


def _operators(task: TaskSpec, built: Iterable[Operator]) -> Operators:
    """The task's own, and those that teachers built."""
    return Operators(task.steps, [*task.operators, *built])
