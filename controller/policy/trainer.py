"""Keeps a model equal to the surviving lessons, learned in order."""

import threading

import numpy as np

from ..skill.file import SkillFile
from ..skill.runs import Lesson, tick_layout
from .frames import demonstrated, observed
from .learning import learn_lesson
from .metric import fit_metric
from .model import Model, Rows


class Trainer:
    """`model` is replaced whole and never changed in place, so the tick needs no lock for it."""

    def __init__(self, skill: SkillFile) -> None:
        self._skill = skill
        self._lock = threading.Lock()
        self._learned: list[Lesson] = []
        self._founding: list[Lesson] = []
        self._master = self._empty_model([])
        self.model = self._master.copy()
        self.catch_up()

    def catch_up(self) -> None:
        """Learn the lessons that are new, or all of them again if an earlier one changed."""
        with self._lock:
            lessons = [each for each in self._skill.lessons() if not each.undone]
            if lessons == self._learned:
                return
            founding, known = self._first_demonstrations(lessons), len(self._learned)
            if founding != self._founding or lessons[:known] != self._learned:
                self._master, self._founding, known = self._empty_model(founding), founding, 0
            try:
                for lesson in lessons[known:]:
                    ticks = self._skill.ticks(lesson.run, lesson.start, lesson.stop)
                    learn_lesson(self._master, lesson, self._skill.run(lesson.run), ticks)
                self._master.settle()
            except BaseException:
                self._master = self.model.copy()
                self._founding = self._first_demonstrations(self._learned)
                raise
            self._learned, self.model = lessons, self._master.copy()

    def explain(self, observation: Rows) -> dict[str, float]:
        with self._lock:
            return self._master.explain(observation) if len(self._master) else {}

    def _first_demonstrations(self, lessons: list[Lesson]) -> list[Lesson]:
        first, frames = [], 0
        for lesson in lessons:
            if (
                lesson.kind in ("demonstration", "import")
                and frames < self._skill.recipe.scale_frames
            ):
                first.append(lesson)
                frames += lesson.stop - lesson.start
        return first

    def _empty_model(self, founding: list[Lesson]) -> Model:
        task = self._skill.task
        shown = [np.empty(0, tick_layout(task))]
        for lesson in founding:
            ticks = self._skill.ticks(lesson.run, lesson.start, lesson.stop)
            taught = observed(ticks) if lesson.kind == "import" else demonstrated(task, ticks)
            shown.append(ticks[taught])
        ticks = np.concatenate(shown)
        metric = fit_metric(task, self._skill.recipe, ticks["observation"], ticks["asked"])
        return Model(task, self._skill.recipe, metric)
