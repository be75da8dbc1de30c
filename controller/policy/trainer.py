"""Keeps a model equal to the surviving lessons, learned in order."""

import hashlib
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ..skill.file import SkillFile
from ..skill.primitives import primitives
from ..skill.runs import SHOWN, Lesson, Ticks, tick_layout
from .driven_metric import fit_driven_metric
from .frames import answered, demonstrated, observed, with_mirror
from .learning import learn_lesson
from .metric import Metric, fit_metric
from .model import Model, Rows
from .recipe import Recipe
from .snapshot import Snapshot

Step = tuple[Lesson, ...]  # one lesson, or all those of one primitive

FOUNDING_LESSONS = 50  # past these the metric is frozen, since changing it means learning all anew
SNAPSHOT_AFTER = 0.2  # s of CPU time that a start or an undo would otherwise repeat
PACKED_BELOW = 0.5  # of its capacity; a fuller model saves less by packing, and unpacks slowly


@dataclass(frozen=True, eq=False)
class _Foundation:
    """What the first demonstrations settle."""

    lessons: list[Lesson]
    recipe: Recipe
    metric: Metric
    shown: Rows


class Trainer:
    """`model` is the tick's own, replaced whole, so the tick needs no lock for it."""

    def __init__(self, skill: SkillFile, keep_snapshot: bool = False) -> None:
        self._skill, self._snapshot_path = skill, Path(f"{skill.path}-model")
        self._writer = ThreadPoolExecutor(1, "snapshot") if keep_snapshot else None
        self._writing: Future[None] | None = None
        self._lock = threading.Lock()
        self._foundation: _Foundation | None = None
        self._master: Callable[[], Model] | None = None  # gives the model to go on from
        self._learned: list[Step] = []
        self._unsaved = 0.0
        self.model: Model
        self.catch_up()

    def close(self) -> None:
        if self._writer:
            self._writer.shutdown()

    def catch_up(self) -> None:
        """Learn the lessons that are new, or all of them again if an earlier one changed."""
        with self._lock:
            lessons = self._skill.lessons()
            knows = frozenset(lesson.id for lesson in lessons)
            steps = _steps([lesson for lesson in lessons if not lesson.undone])
            try:
                self._learn(steps, primitives(lessons), knows)
            except BaseException:
                self._master = None
                raise

    def forget(self) -> None:
        """Stored observations have changed, so the next `catch_up` starts from nothing."""
        with self._lock:
            self._foundation = None

    def explain(self, observations: Rows, on_trial: str = "") -> dict[tuple[str, str], float]:
        if on_trial:
            return self.trial(on_trial).explain(observations)
        with self._lock:
            return self._master().explain(observations) if self._master else {}

    def trial(self, source: str) -> Model:
        """A model in which one source drives wherever it can."""
        with self._lock:
            if not self._master or all(source != each for _, each in self.model.taught):
                raise ValueError(f"no lesson has the source {source[:80]!r}")
            model = self._master().copy()
        model.rank_sources(replace(model.standings, on_trial=source))
        model.settle()
        return model

    def _learn(self, steps: list[Step], primitives: list[str], knows: frozenset[str]) -> None:
        founding, old = self._first_demonstrations(steps), self._foundation
        switched = old is not None and old.recipe != self._skill.recipe
        wrong = switched or self._learned[:-1] != steps[: max(len(self._learned) - 1, 0)]
        if wrong:
            self.model.relearning = 0.0
        recipe = self._skill.recipe
        fits = old and replace(old.recipe, learner=recipe.learner) == recipe
        if old and fits and old.lessons == founding:
            foundation = replace(old, recipe=recipe) if switched else old  # one metric serves all
        else:
            foundation = self._found(founding)
        done = len(self._learned)
        if self._master is None or foundation is not old or steps[:done] != self._learned:
            self._foundation, self._master = foundation, None  # its memory is free for the next
            master, done = self._head_start(foundation, steps)
        elif done == len(steps) and knows == self.model.knows:
            return
        else:
            master = self._master()
        for number in range(done, len(steps)):
            if wrong:
                self.model.relearning = number / len(steps)
            if number == len(steps) - 1:  # so that undoing the latest lesson is always quick
                self._save_snapshot(master, foundation, steps[:number])
            began = time.thread_time()
            self._learn_step(master, foundation, steps[number], primitives)
            if number == len(steps) - 1:
                master.settle()
            self._unsaved += time.thread_time() - began
        master.knows = knows
        if len(master) < PACKED_BELOW * recipe.capacity:
            self._master, self.model = master.packed(), master
        else:
            self._master, self.model = lambda: master, master.copy()
        self._learned = steps

    def _learn_step(
        self, model: Model, foundation: _Foundation, step: Step, primitives: list[str]
    ) -> None:
        learner, primitive = model, step[0].primitive
        if primitive:  # apart, so that its advice touches no other, and a left turn stays left
            task, recipe = (
                replace(model.task, mirror=False),
                replace(model.recipe, learner="average"),
            )
            recipe = model.recipe if model.smoother is None else recipe
            learner = Model(task, recipe, foundation.metric, foundation.shown)
        for lesson in step:
            learn_lesson(learner, lesson, self._skill.run(lesson.run), self._ticks(lesson))
        if primitive:
            model.absorb(learner, 1 + primitives.index(primitive))

    def _ticks(self, lesson: Lesson) -> Ticks:
        return self._skill.ticks(lesson.run, lesson.start, lesson.stop)

    def _first_demonstrations(self, steps: list[Step]) -> list[Lesson]:
        first, frames = [], 0
        for lesson in (lesson for step in steps[:FOUNDING_LESSONS] for lesson in step):
            if lesson.kind in SHOWN and frames < self._skill.recipe.scale_frames:
                first.append(lesson)
                frames += lesson.stop - lesson.start
        return first

    def _found(self, lessons: list[Lesson]) -> _Foundation:
        task, recipe = self._skill.task, self._skill.recipe
        parts = [np.empty(0, tick_layout(task))]
        for lesson in lessons:
            ticks, imported = self._ticks(lesson), lesson.kind == "import"
            frames = np.flatnonzero(observed(ticks) if imported else demonstrated(task, ticks))
            parts.append(ticks[frames])
            if not imported:
                parts[-1]["observation"] = ticks["observation"][answered(task, ticks, frames)]
        ticks = np.concatenate(parts)
        fit = fit_metric if any(each.kind == "import" for each in lessons) else fit_driven_metric
        metric = fit(task, recipe, ticks["observation"], ticks["asked"])
        actions = ticks["asked"][:: 1 + len(ticks) // recipe.scale_frames]
        return _Foundation(lessons, recipe, metric, with_mirror(task, actions, task.actions))

    def _head_start(self, foundation: _Foundation, steps: list[Step]) -> tuple[Model, int]:
        """An empty model or, if the snapshot is of these steps' beginning, that one."""
        model = Model(self._skill.task, foundation.recipe, foundation.metric, foundation.shown)
        self._unsaved = 0.0
        if self._writing:
            self._writing.exception()  # a disk that fails here costs only time
        snapshot = Snapshot.read(self._snapshot_path)
        if snapshot and snapshot.digest == self._digest(foundation, steps[: snapshot.steps]):
            snapshot.restore(model)
            return model, snapshot.steps
        return model, 0

    def _save_snapshot(self, model: Model, foundation: _Foundation, steps: list[Step]) -> None:
        busy = self._writing and not self._writing.done()
        if self._writer and self._unsaved > SNAPSHOT_AFTER and not busy:
            model.settle()
            snapshot = Snapshot.of(model, len(steps), self._digest(foundation, steps))
            self._writing = self._writer.submit(snapshot.write, self._snapshot_path)
            self._unsaved = 0.0

    def _digest(self, foundation: _Foundation, steps: list[Step]) -> str:
        # The scales stand for the observations, which change when a task's features do.
        basis = self._skill.task, foundation.recipe, foundation.metric.scales.tolist()
        lessons = [(each.id, each.stop, each.reward) for step in steps for each in step]
        return hashlib.sha256(repr((basis, lessons)).encode()).hexdigest()


def _steps(lessons: list[Lesson]) -> list[Step]:
    steps: dict[tuple[str, str], list[Lesson]] = {}
    for lesson in lessons:
        steps.setdefault((lesson.primitive, "" if lesson.primitive else lesson.id), []).append(
            lesson
        )
    return [tuple(step) for step in steps.values()]
