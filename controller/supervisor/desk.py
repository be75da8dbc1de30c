"""Answers the requests that concern the skill. It runs beside the tick, never in it."""

import threading
from collections import Counter
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace

import numpy as np

from ..advice.editing import advised_actions
from ..advice.operators import Operators
from ..link import messages as m
from ..policy.frames import observed
from ..policy.model import Model
from ..policy.trainer import Trainer
from ..skill.contents import Contents, Pages
from ..skill.file import Chunk, SkillFile
from ..skill.runs import Lesson, Ticks
from ..tasks.route import RouteTask
from ..tasks.task import Task
from . import lessons
from .archivist import Archivist
from .exchange import Exchange
from .surveyor import Surveyor


def cannot_learn(error: Exception) -> str:
    return f"the lessons cannot be learned: {str(error) or type(error).__name__}"


class Desk:
    def __init__(self, skill: SkillFile, lockstep: bool, task: Task | None = None) -> None:
        """`task` is kept supplied with its route, if it takes one."""
        self.skill = skill
        self.failure: str | None = None  # why the model is not what the lessons say
        self.stop_policy: Callable[[], None] = lambda: None  # called before a merge takes effect
        self._route_task = task if isinstance(task, RouteTask) else None
        self._surveyor = self._route_task and Surveyor(skill, self._route_task)
        self._exchange = Exchange(skill, self._merge)
        self._catching_up = threading.Lock()
        if self._surveyor:
            self._surveyor.catch_up()
        self._trainer = Trainer(skill, keep_snapshot=True)
        self._trial: Model | None = None
        self._background = ThreadPoolExecutor(1, "trainer")
        self._learning: Future[None] = self._background.submit(lambda: None)
        self._changing = threading.Lock()
        self._archivist = Archivist(skill, self._learn_soon, patient=lockstep)

    @property
    def problem(self) -> str | None:
        return self._archivist.problem or self.failure

    @property
    def revision(self) -> int:
        return self.skill.revision

    @property
    def operators(self) -> Operators:
        return self.skill.operators

    def model(self) -> Model:
        return self._trainer.model

    def take_trial(self, source: str) -> Model:
        trial, self._trial = self._trial, None
        if trial is None or trial.standings.on_trial != source:
            raise ValueError("prepare the trial of that source first")
        return trial

    def record(self, chunk: Chunk) -> bool:
        return self._archivist.offer(chunk)

    def close(self) -> None:
        self._archivist.close()
        self._background.shutdown(cancel_futures=True)
        self._trainer.close()

    def answer(self, request: object) -> object:
        """The reply; ValueError or OSError is a refusal. It changes nothing unless it says so."""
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
                shares = self._explain(skill.ticks(run, tick, tick + 1))
                return m.Explanation({lesson: share for (lesson, _), share in shares.items()})
            case m.ListSources():
                return m.Sources(self._sources())
            case m.PrepareTrial(source):
                self._trial = self._trainer.trial(source)
                return m.Done()
            case m.Rate():
                return self._commit(lambda: lessons.rating(skill, request, self._explain))
            case m.SetLearner(learner):
                skill.put_recipe(replace(skill.recipe, learner=learner))
                self._catch_up()
                return m.Done()
            case m.Define(operator):
                skill.put_operator(operator)
                return m.Done()
            case m.Advise():
                return self._commit(lambda: lessons.advice(skill, request))
            case m.Undo():
                return self._commit(lambda: lessons.undone(skill, request))
        return self._exchange.answer(request)

    def _merge(self, theirs: Contents, pages: Pages) -> None:
        if self._route_task:
            for route in theirs.routes:
                self._route_task.track(np.array(route.points), route.closed)  # or it is refused
        with self._changing, self._catching_up:
            new, old = self.skill.merge(theirs, pages), self.model()
            if not (new.lessons or new.routes):
                return
            old.relearning, self._trial = 0.0, None  # so that it cannot be armed meanwhile
            self.stop_policy()
            if new.routes and self._route_task:
                self._route_task.follow(None)
                self._surveyor = Surveyor(self.skill, self._route_task)
                self._trainer.forget()
            try:
                self._learn()
            finally:
                old.relearning = None  # it may still be the right one

    def _commit(self, change: Callable[[], Lesson]) -> Lesson:
        with self._changing:
            lesson = change()
            if lesson != self.skill.lesson(lesson.id):
                self.skill.put_lesson(lesson)
        self._catch_up()
        return lesson

    def _explain(self, ticks: Ticks, on_trial: str = "") -> dict[tuple[str, str], float]:
        return self._trainer.explain(ticks["observation"][observed(ticks)].astype(float), on_trial)

    def _sources(self) -> tuple[m.Source, ...]:
        model = self.model()
        standings, counts = model.standings, Counter(source for _, source in model.taught)
        return tuple(
            m.Source(name, count, standings.driven.get(name, 0.0), standings.weight(name))
            for name, count in counts.items()
        )

    def _learn_soon(self) -> None:
        if self._learning.running() or self._learning.done():  # else one is already waiting
            self._learning = self._background.submit(self._catch_up)

    def _catch_up(self) -> None:
        with self._catching_up:
            self._learn()

    def _learn(self) -> None:
        before = self.model()
        try:
            if self._surveyor and self._surveyor.catch_up():
                self._trainer.forget()  # it may have read the route's lesson blank
            self._trainer.catch_up()
        except Exception as error:  # whatever it was, the model must not drive
            self.failure, self._trial = cannot_learn(error), None
            raise ValueError(f"the change is saved, but {self.failure}") from error
        self.failure = None
        if self.model() is not before:
            self._trial = None  # it may hold a lesson that has been undone since
