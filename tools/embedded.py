"""A skill inside someone else's control loop. docs/python.md shows its use."""

import math
import os
from collections.abc import Mapping
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from ..controller.link import messages as m
from ..controller.policy.live import LiveModel
from ..controller.policy.model import Prediction
from ..controller.policy.recipe import Recipe
from ..controller.skill.copies import open_existing
from ..controller.skill.database import StorageError
from ..controller.skill.file import SkillFile
from ..controller.skill.fitting import open_skill, stored_task
from ..controller.skill.runs import Control, Lesson
from ..controller.supervisor.desk import Desk
from ..controller.supervisor.recorder import Recorder
from ..controller.supervisor.settings import taught_task
from ..controller.tasks.catalog import make_task
from ..controller.tasks.spec import PERIOD, RATE, Action, Feature, TaskSpec
from ..controller.tasks.task import Site, Task
from ..drivers.interface import Body, Vector

Ranges = Mapping[str, tuple[float, float]]
Sensors = Mapping[str, ArrayLike]

STEP = 0.05  # of an action's range, for the step operator
FINISHED = "finished by its program"
_NO_SENSORS = np.empty(0)


class Skill:
    """Predicts and learns, one sample a call, from one thread.

    Each sample is a ready `observation` or raw `sensors` by name. Nothing here limits or stops a
    robot: that is the caller's job.
    """

    def __init__(
        self,
        path: str | os.PathLike[str],
        rate: float = RATE,
        *,
        inputs: Ranges | None = None,
        actions: Ranges | None = None,
        body: Body | None = None,
        task: str | Path | None = None,
    ) -> None:
        """`rate` is the loop's, in Hz. To make a skill, give `inputs` and `actions`, or `body`."""
        if not 1 <= rate <= 10_000:
            raise ValueError(f"rate must be from 1 to 10,000 a second, not {rate}")
        if (inputs is None) != (actions is None) or (body and inputs) or (task and not body):
            raise ValueError("give inputs with actions, or a body with its task, or neither")
        with ExitStack() as parts:
            if body:
                self._task = make_task(task or taught_task(Path(path)), body)
                skill = parts.enter_context(open_skill(Path(path), self._task))
            elif inputs is not None and actions is not None:
                spec = _spec(inputs, actions)
                skill = parts.enter_context(SkillFile(Path(path), (spec, Recipe())))
                self._task = None
            else:
                skill = parts.enter_context(open_existing(Path(path)))
                self._task = stored_task(skill)
            self._desk = parts.enter_context(closing(Desk(skill, lockstep=True)))
            self._parts = parts.pop_all()
        self.inputs = [each.name for each in skill.task.features]
        self.actions = [each.name for each in skill.task.actions]
        low, high = zip(*((each.low, each.high) for each in skill.task.actions), strict=True)
        self._limits = low, high
        self._ready, self._live = _Ready(skill.task), LiveModel(self._desk.model)
        self._rate, self._samples = rate, 0
        self._recorder: Recorder | None = None
        self._recording: Task | None = None
        self._previous = self._rest = np.clip(0.0, low, high).tolist()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        with self._parts:
            self.finish()

    def predict(
        self,
        observation: ArrayLike | None = None,
        *,
        sensors: Sensors | None = None,
        record: bool = False,
    ) -> Prediction | None:
        """None if the skill is empty or an input has no value. `record` keeps it for coaching."""
        task, row, seen = self._sample(observation, sensors)
        self._live.refresh(idle=self._recorder is None)
        prediction = None if seen is None else self._live.model.assess(seen, self._previous)
        if prediction:
            prediction = prediction._replace(action=task.permitted(prediction.action))
            self._previous = prediction.action
        if record:
            self._record(task, Control.POLICY, row, seen if prediction else None, prediction)
        return prediction

    def learn(
        self,
        observation: ArrayLike | None = None,
        action: ArrayLike | None = None,
        *,
        sensors: Sensors | None = None,
    ) -> None:
        """Teach `action` for this sample. Calls in a row make one lesson."""
        asked = _numbers("the action", action, len(self.actions)).tolist()
        for name, value, low, high in zip(self.actions, asked, *self._limits, strict=True):
            if not low <= value <= high:
                raise ValueError(f"{name} must be from {low:g} to {high:g}, not {value:g}")
        task, row, seen = self._sample(observation, sensors)
        self._live.refresh(idle=self._recorder is None)
        self._previous = asked
        self._record(task, Control.TEACHING, row, seen, None)

    def finish(self) -> list[Lesson]:
        """End the run. Returns its lessons, once they are on disk and the model is derived."""
        recorder, self._recorder, self._previous = self._recorder, None, self._rest
        if recorder is None:
            return []
        recorder.finish(FINISHED)
        reply = self._desk.answer(m.ListLessons())
        if problem := self._desk.problem:
            raise StorageError(problem)
        assert isinstance(reply, m.Lessons)
        return [each for each in reply.lessons if each.run == recorder.run.id]

    def undo(self, lesson: str) -> None:
        """This ends the run too."""
        self.finish()
        self._desk.answer(m.Undo(lesson))

    def _sample(
        self, observation: ArrayLike | None, sensors: Sensors | None
    ) -> tuple[Task, Vector, Vector | None]:
        if (observation is None) == (sensors is None):
            raise ValueError("give either an observation or sensors")
        if sensors is None:
            seen = _numbers("the observation", observation, len(self.inputs))
            return self._ready, _NO_SENSORS, seen if np.isfinite(seen).all() else None
        task = self._task
        if task is None:
            raise ValueError("to read raw sensors, this skill must be opened with a body")
        if task.locator:
            raise ValueError("a task with a start mark or a goal takes only ready observations")
        row = _row(task.body, sensors)
        task.previous = self._previous
        return task, row, task.observe(row)

    def _record(
        self,
        task: Task,
        control: Control,
        sensors: Vector,
        seen: Vector | None,
        prediction: Prediction | None,
    ) -> None:
        if self._recorder is None:
            began_with = "policy" if control == Control.POLICY else "teacher"
            self._recorder = Recorder(task, self._desk.record, began_with, self._limits)
            self._recording, self._samples = task, 0
            self._live.begin_run(None)
        elif task is not self._recording:
            raise ValueError("a run holds observations or sensors, not both; call finish() first")
        recorder, pose, action = self._recorder, task.pose(sensors), self._previous
        self._samples += 1
        # Lessons count in ticks, so a slower loop's samples are held and a faster one's thinned.
        ticks = range(recorder.count, math.ceil(self._samples * RATE / self._rate))
        for tick in ticks:
            recorder.record(tick * PERIOD, control, sensors, pose, seen, prediction, action, action)
            self._live.see(seen)
        if ticks and control == Control.TEACHING and recorder.lesson:
            self._live.learn(recorder.lesson, action, action)


class _Ready(Task):
    """Stands for a body whose owner makes the observations."""

    def __init__(self, spec: TaskSpec) -> None:
        super().__init__(Body(spec.name, (), ()), Site())
        self.spec = spec

    def observe(self, sensors: Vector) -> None:
        return None

    def pose(self, sensors: Vector) -> list[float]:
        return [0.0, 0.0, 0.0]


def _spec(inputs: Ranges, actions: Ranges) -> TaskSpec:
    if not (inputs and actions):
        raise ValueError("a skill needs at least one input and one action")
    for name, (low, high) in (*inputs.items(), *actions.items()):
        if not -math.inf < low < high < math.inf:
            raise ValueError(f"the range of {name} needs finite ends, the lower first")
    return TaskSpec(
        "python",
        tuple(Feature(name, "", *map(float, ends), emphasis=None) for name, ends in inputs.items()),
        tuple(
            Action(
                name,
                "",
                float(low),
                float(high),
                float(high - low) * RATE,
                STEP * float(high - low),
            )
            for name, (low, high) in actions.items()
        ),
    )


def _row(body: Body, sensors: Sensors) -> Vector:
    if sensors.keys() != body.slots.keys():
        raise ValueError(f"sensors must hold just these: {', '.join(body.slots)}")
    row = np.empty(body.width)
    for each in body.sensors:
        values = _numbers(each.name, sensors[each.name], each.size)
        row[body.slots[each.name]] = each.laser.returns(values) if each.laser else values
    return row


def _numbers(name: str, given: ArrayLike | None, count: int) -> Vector:
    values = np.array(() if given is None else given, np.float64, ndmin=1)
    if values.shape != (count,):
        raise ValueError(f"{name} needs {count} numbers, not an array of shape {values.shape}")
    return values
