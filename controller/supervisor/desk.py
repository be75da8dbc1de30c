"""Answers the requests that concern the skill. It runs beside the tick, never in it."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace

import numpy as np

from ..advice.editing import advised_actions
from ..advice.operators import CREDIT, Operators
from ..link import messages as m
from ..policy.frames import observed
from ..policy.metric import Metric
from ..policy.model import Model
from ..policy.recipe import Recipe
from ..policy.trainer import Trainer
from ..skill.file import Chunk, SkillFile
from ..skill.runs import Lesson
from ..tasks.route import RouteTask
from ..tasks.spec import TaskSpec
from ..tasks.task import Task
from .archivist import Archivist
from .surveyor import Surveyor

MAX_ID = 64


class Desk:
    def __init__(self, skill: SkillFile, lockstep: bool, task: Task | None = None) -> None:
        """`task` is kept supplied with its route, if it takes one."""
        self.skill = skill
        self._surveyor = Surveyor(skill, task) if isinstance(task, RouteTask) else None
        self._catching_up = threading.Lock()
        if self._surveyor:
            self._surveyor.catch_up()
        self._trainer = Trainer(skill)
        self._background = ThreadPoolExecutor(1, "trainer")
        self._learning: Future[None] = self._background.submit(lambda: None)
        self._changing = threading.Lock()
        self._archivist = Archivist(skill, self._learn_soon, patient=lockstep)

    @property
    def problem(self) -> str | None:
        failure = self._learning.exception() if self._learning.done() else None
        return self._archivist.problem or (str(failure) if failure else None)

    @property
    def revision(self) -> int:
        return self.skill.revision

    @property
    def operators(self) -> Operators:
        return self.skill.operators

    def model(self) -> Model:
        return self._trainer.model

    def record(self, chunk: Chunk) -> bool:
        return self._archivist.offer(chunk)

    def close(self) -> None:
        self._archivist.close()
        self._background.shutdown(cancel_futures=True)

    def answer(self, request: object) -> object:
        """The reply; ValueError or OSError is a refusal, and then nothing has changed."""
        self._archivist.flush()
        self._learning.exception()  # whoever can see a demonstration can count on its effect
        skill = self.skill
        match request:
            case m.ListRuns():
                return m.Runs(tuple(skill.runs()))
            case m.ListLessons():
                return m.Lessons(tuple(skill.lessons()))
            case m.GetTicks(id, start):
                run = skill.run(id)
                stop = min(start + m.TICKS_PER_PAGE, run.ticks)
                return m.TickPage(run, skill.ticks(id, start, stop).tobytes() if stop else b"")
            case m.Preview(run, start, stop, operator, parameter, draft):
                operators = skill.operators.including(draft) if draft else skill.operators
                edits, ticks = operators.edits(operator, parameter), skill.ticks(run, start, stop)
                actions = advised_actions(skill.task, skill.run(run), ticks, edits)
                return m.Actions(actions.astype("<f4").tobytes())
            case m.Explain(run, tick):
                observation = skill.ticks(run, tick, tick + 1)["observation"][0]
                seen = np.isfinite(observation).all()
                return m.Explanation(self._trainer.explain(observation) if seen else {})
            case m.Define(operator):
                skill.put_operator(operator)
                return m.Done()
            case m.Advise():
                return self._commit(lambda: self._advice(request))
            case m.Undo():
                return self._commit(lambda: self._undone(request))
        raise ValueError(f"{type(request).__name__} is not a request")

    def _commit(self, change: Callable[[], Lesson]) -> Lesson:
        with self._changing:
            lesson = change()
            if lesson != self.skill.lesson(lesson.id):
                self.skill.put_lesson(lesson)
        self._catch_up()
        return lesson

    def _advice(self, request: m.Advise) -> Lesson:
        if not 0 < len(request.id) <= MAX_ID:
            raise ValueError(f"a lesson's id needs 1 to {MAX_ID} characters")
        if known := self.skill.lesson(request.id):
            if any(getattr(known, name) != value for name, value in vars(request).items()):
                raise ValueError(f"another lesson already has the id {request.id!r}")
            return known
        edits = self.skill.operators.edits(request.operator, request.parameter)
        if not observed(self.skill.ticks(request.run, request.start, request.stop)).any():
            raise ValueError("the robot saw nothing to go by in that segment")
        kind = "credit" if request.operator == CREDIT else "advice"
        return Lesson(kind=kind, edits=edits, **vars(request))

    def _undone(self, request: m.Undo) -> Lesson:
        if lesson := self.skill.lesson(request.lesson):
            return replace(lesson, undone=request.undone)
        raise ValueError(f"there is no lesson {request.lesson[:MAX_ID]!r}")

    def _learn_soon(self) -> None:
        if self._learning.running() or self._learning.done():  # else one is already waiting
            self._learning = self._background.submit(self._catch_up)

    def _catch_up(self) -> None:
        with self._catching_up:
            if self._surveyor and self._surveyor.catch_up():
                self._trainer = Trainer(self.skill)  # the old one may have read the lesson blank
            self._trainer.catch_up()


class ClosedDesk:
    """Stands in for a skill that cannot be read, so that the robot can still be driven home."""

    revision = 0

    def __init__(self, task: TaskSpec, problem: str) -> None:
        self.problem = f"{problem}; nothing is recorded or learned"
        self.operators = Operators(task.steps)
        self._empty = Model(task, Recipe(capacity=100), Metric(np.ones(len(task.features)), 1, 0.0))

    def model(self) -> Model:
        return self._empty

    def record(self, chunk: Chunk) -> bool:
        return False

    def answer(self, request: object) -> object:
        raise ValueError(self.problem)
