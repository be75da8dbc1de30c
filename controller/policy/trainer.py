"""Keeps a model equal to the surviving lessons, learned in order."""

import hashlib
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace

from ..arrays import Rows
from ..skill.database import snapshot_path
from ..skill.file import SkillFile
from ..skill.primitives import primitives
from ..skill.runs import Lesson
from .foundation import Foundation, found
from .learning import learn_lesson
from .model import Model
from .snapshot import Snapshot

Step = tuple[Lesson, ...]  # one lesson, or all those of one primitive

FOUNDING_STEPS = 50  # past these the metric is frozen, since changing it means learning all anew
SNAPSHOT_AFTER = 0.2  # s of CPU time that a start or an undo would otherwise repeat
PACKED_BELOW = 0.5  # of its capacity; a fuller model saves less by packing, and unpacks slowly


class Trainer:
    """`model` is the tick's own, replaced whole, so the tick needs no lock for it."""

    def __init__(self, skill: SkillFile, keep_snapshot: bool = False) -> None:
        self._skill, self._snapshot_path = skill, snapshot_path(skill.path)
        self._writer = ThreadPoolExecutor(1, "snapshot") if keep_snapshot else None
        self._writing: Future[None] | None = None
        self._lock = threading.Lock()
        self._foundation: Foundation | None = None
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

    def _learn(self, steps: list[Step], primitive_names: list[str], knows: frozenset[str]) -> None:
        skill, old = self._skill, self._foundation
        only_the_latest_changed = steps[: len(self._learned[:-1])] == self._learned[:-1]
        wrong = not only_the_latest_changed or (old is not None and old.recipe != skill.recipe)
        if wrong:
            self.model.relearning = 0.0
        foundation = found(skill, [each for step in steps[:FOUNDING_STEPS] for each in step], old)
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
            self._learn_step(master, foundation, steps[number], primitive_names)
            if number == len(steps) - 1:
                master.settle()
            self._unsaved += time.thread_time() - began
        master.knows = knows
        if len(master) < PACKED_BELOW * skill.recipe.capacity:
            self._master, self.model = master.packed(), master
        else:
            self._master, self.model = lambda: master, master.copy()
        self._learned = steps

    def _learn_step(
        self, model: Model, foundation: Foundation, step: Step, primitive_names: list[str]
    ) -> None:
        learner, primitive = model, step[0].primitive
        if primitive:  # apart, so that its advice touches no other, and a left turn stays left
            recipe = replace(model.recipe, learner="average") if model.smoother else model.recipe
            learner = foundation.empty_model(replace(model.task, mirror=False), recipe)
        for lesson in step:
            ticks = self._skill.ticks(lesson.run, lesson.start, lesson.stop)
            learn_lesson(learner, lesson, self._skill.run(lesson.run), ticks)
        if primitive:
            model.absorb(learner, 1 + primitive_names.index(primitive))

    def _head_start(self, foundation: Foundation, steps: list[Step]) -> tuple[Model, int]:
        """An empty model or, if the snapshot is of these steps' beginning, that one."""
        model = foundation.empty_model(self._skill.task, foundation.recipe)
        self._unsaved = 0.0
        if self._writing:
            self._writing.exception()  # a disk that fails here costs only time
        snapshot = Snapshot.read(self._snapshot_path)
        if snapshot and snapshot.digest == self._digest(foundation, steps[: snapshot.steps]):
            snapshot.restore(model)
            return model, snapshot.steps
        return model, 0

    def _save_snapshot(self, model: Model, foundation: Foundation, steps: list[Step]) -> None:
        busy = self._writing and not self._writing.done()
        if self._writer and self._unsaved > SNAPSHOT_AFTER and not busy:
            model.settle()
            snapshot = Snapshot.of(model, len(steps), self._digest(foundation, steps))
            self._writing = self._writer.submit(snapshot.write, self._snapshot_path)
            self._unsaved = 0.0

    def _digest(self, foundation: Foundation, steps: list[Step]) -> str:
        # The scales stand for the observations, which change when a task's features do.
        basis = self._skill.task, foundation.recipe, foundation.metric.scales.tolist()
        lessons = [(each.id, each.stop, each.reward) for step in steps for each in step]
        return hashlib.sha256(repr((basis, lessons)).encode()).hexdigest()


def _steps(lessons: list[Lesson]) -> list[Step]:
    steps: dict[tuple[str, str], list[Lesson]] = {}
    for lesson in lessons:
        key = lesson.primitive, "" if lesson.primitive else lesson.id
        steps.setdefault(key, []).append(lesson)
    return [tuple(step) for step in steps.values()]
