"""Teaches and tests a skill in trials, in this process, by the tick that a robot runs."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ...controller.policy.model import Model
from ...controller.policy.recipe import Recipe
from ...controller.policy.trainer import Trainer
from ...controller.skill.file import Chunk, SkillFile
from ...controller.supervisor.pilot import Pilot
from ...controller.tasks.spec import PERIOD
from ...controller.tasks.task import Task
from ...drivers.interface import Vector
from .stepping import SESSION, echo, pulse_and_step
from .trials import Trial

Hand = Callable[[Vector], Sequence[float]]

WARM_UP = 6  # ticks, for a camera that drops its first frames


class Attempt:
    """One trial, a tick at a time."""

    def __init__(self, trial: Trial, task: Task, model: Callable[[], Model]) -> None:
        self.trial = trial
        self.chunks: list[Chunk] = []
        self.pilot = Pilot(trial.driver, task, model, self._keep)
        for number in range(WARM_UP):
            self.pilot.tick(number, number * PERIOD)

    @property
    def sensors(self) -> Vector:
        assert self.pilot.reading
        return self.pilot.reading.values

    @property
    def driver(self) -> str:
        return self.pilot.authority.driver

    def tick(self, sticks: Sequence[float] | None = None) -> None:
        """The teacher drives if `sticks` are given, and otherwise the policy."""
        pilot = self.pilot
        if self.driver == "nobody":
            pilot.arm(SESSION, "policy" if sticks is None else "teacher", echo(pilot))
        elif self.driver == "teacher" and sticks is None:
            pilot.resume(SESSION, echo(pilot))
        pulse_and_step(pilot, sticks)
        self.trial.step()

    def _keep(self, chunk: Chunk) -> bool:
        self.chunks.append(chunk)
        return True


def examine(trial: Trial, task: Task, model: Model) -> str:
    """Let the policy try. "passed", "failed", or why the robot stopped itself."""
    attempt = Attempt(trial, task, lambda: model)
    while trial.passed is None:
        attempt.tick()
        if attempt.driver == "nobody":
            return attempt.pilot.authority.cause
    return "passed" if trial.passed else "failed"


class Classroom(SkillFile):
    """A skill that learns each attempt's lessons when the attempt is over."""

    def __init__(self, path: Path, task: Task, recipe: Recipe) -> None:
        super().__init__(path, (task.spec, recipe))
        self._task, self._trainer = task, Trainer(self)

    @property
    def model(self) -> Model:
        return self._trainer.model

    def begin(self, trial: Trial) -> Attempt:
        return Attempt(trial, self._task, lambda: self.model)

    def end(self, attempt: Attempt) -> None:
        attempt.pilot.stop("stopped by the teacher")
        self.append(attempt.chunks)
        self._trainer.catch_up()

    def switch(self, **recipe: Any) -> None:
        """Change these parts of the recipe, and learn the lessons as they now stand."""
        self.put_recipe(replace(self.recipe, **recipe))
        self._trainer.catch_up()

    def demonstrate(self, trial: Trial, hand: Hand) -> None:
        """Drive until the trial is decided."""
        attempt = self.begin(trial)
        while trial.passed is None:
            attempt.tick(hand(attempt.sensors))
        self.end(attempt)
