"""The tick's side of recording: it fills small chunks in memory and hands them on."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from ...drivers.interface import Vector
from ..policy.model import Prediction
from ..skill.file import Chunk
from ..skill.runs import Control, Driving, Lesson, RunInfo, new_id, tick_layout
from ..tasks.task import Task

CHUNK_TICKS = 15  # half a second, so a power cut loses under one

Sink = Callable[[Chunk], bool]  # false if it had no room for the chunk


class Recorder:
    """Records one run. Each stint of teaching in it becomes a lesson."""

    def __init__(
        self,
        task: Task,
        sink: Sink,
        began_with: Driving,
        limits: tuple[tuple[float, ...], tuple[float, ...]],
        teacher: str = "",
        on_trial: str = "",
    ) -> None:
        self.run = RunInfo(new_id(), began_with, time.time(), *limits, on_trial=on_trial)
        self._teacher = teacher
        self.count = 0
        self._sink: Sink | None = sink
        self._ticks = np.zeros(CHUNK_TICKS, tick_layout(task.spec))
        # The marks follow the sensors in every row, so that a row alone gives its observation.
        self._width, marks = task.body.width, task.locator.record if task.locator else []
        self._sensors = np.zeros((CHUNK_TICKS, self._width + len(marks)), "<f4")
        self._sensors[:, self._width :] = marks
        self._began: float | None = None
        self._position: Sequence[float] | None = None
        self._seconds = self._distance = 0.0
        self._lesson: Lesson | None = None
        self._taught_until = 0
        self._policy_drove = began_with == "policy"

    @property
    def lesson(self) -> str | None:
        """The id of the lesson that is being recorded, if any is."""
        return self._lesson.id if self._lesson and self._sink else None

    def record(
        self,
        now: float,
        control: Control,
        sensors: Vector,
        pose: Sequence[float],
        observation: Vector | None,
        prediction: Prediction | None,
        asked: Sequence[float],
        applied: Sequence[float],
    ) -> None:
        self._follow_lesson(control)
        self._began = now if self._began is None else self._began
        self._seconds = now - self._began
        self._distance += math.dist(pose[:2], self._position or pose[:2])
        self._position = pose[:2]
        _, support, kappa, primitive = prediction or (None, math.inf, math.inf, 0)
        seen = math.nan if observation is None else observation
        row = self.count - self.run.ticks
        judged = control, primitive, support, kappa
        self._ticks[row] = self._seconds, *judged, pose, seen, asked, applied
        self._sensors[row, : self._width] = sensors
        self.count += 1
        if row + 1 == CHUNK_TICKS:
            self._hand_on(lesson_goes_on=True)

    def finish(self, outcome: str) -> None:
        self.run = replace(self.run, outcome=outcome)
        self._hand_on(lesson_goes_on=False)

    def _follow_lesson(self, control: Control) -> None:
        if control == Control.TEACHING:
            kind = "takeover" if self._policy_drove else "demonstration"
            self._lesson = self._lesson or Lesson(
                new_id(), kind, self.run.id, self.count, 0, teacher=self._teacher
            )
            self._taught_until = self.count + 1
        elif control == Control.POLICY:
            self._policy_drove = True
            if self._lesson:
                self._hand_on(lesson_goes_on=False)
                self._lesson = None

    def _hand_on(self, lesson_goes_on: bool) -> None:
        rows = self.count - self.run.ticks
        self.run = replace(
            self.run, ticks=self.count, seconds=self._seconds, distance=self._distance
        )
        lesson = self._lesson and replace(self._lesson, stop=self._taught_until)
        data = self._ticks[:rows].tobytes(), self._sensors[:rows].tobytes()
        if self._sink and not self._sink(Chunk(self.run, *data, lesson, lesson_goes_on)):
            self._sink = None  # a run has no holes, so its recording ends here
