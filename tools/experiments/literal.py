"""The advice paper's method as it is written, on the product's pilot.

Inputs are the speeds and a cubic's coefficients, unscaled. Every frame is stored, with no mirror
and no reaction time. Advice is clamped to one tick's change, and only ever adds points.
"""

import math
from cmath import phase
from dataclasses import replace
from itertools import pairwise

import numpy as np

from ...controller.policy.metric import Metric
from ...controller.policy.model import Model
from ...controller.policy.recipe import Recipe
from ...controller.skill.runs import Lesson
from ...controller.tasks.racetrack import RacetrackTask
from ...controller.tasks.spec import Feature, TaskSpec
from ...controller.tasks.task import Site, Task
from ...drivers.interface import Body, Vector
from ...fastcore import WeightedAverage
from ..scripted.paddock import Paddock
from .datasets import frames_of

# The paper gives none of these. It averages over all points; the nearest stand in for them.
WIDTH, NEIGHBORS = 0.1, 200
SHARPEST = math.radians(68)  # y is no function of x where the lane turns further from the heading
DAMPING = np.diag([0.1, 0.1, 1e-6, 1e-6])  # of a and b, which few points would leave wild

COEFFICIENTS = tuple(Feature(name, "", -10.0, 10.0) for name in "abcd")


class CubicTask(RacetrackTask):
    """Observes the lane as y = ax^3 + bx^2 + cx + d."""

    def __init__(self, body: Body) -> None:
        super().__init__(body, Site())
        features = (*self.spec.features[:2], *COEFFICIENTS)
        self.spec = replace(self.spec, features=features, mirror=False, eta=1.0, reaction=0.0)

    def lane_observation(self, sensors: Vector, middle: list[complex]) -> Vector | None:
        if len(middle) < 2:
            return None
        points = np.array(_facing_forward(middle), np.complex128)
        powers = np.vander(points.real, 4)
        cubic = np.linalg.solve(powers.T @ powers + DAMPING, points.imag @ powers)
        return self.with_speeds(sensors, cubic.tolist())


def _facing_forward(middle: list[complex]) -> list[complex]:
    """The stretch around the robot, up to where the lane turns too far on either side."""
    nearest = middle.index(min(middle, key=abs))
    cuts = [n for n, (a, b) in enumerate(pairwise(middle), 1) if abs(phase(b - a)) > SHARPEST]
    start = max((n for n in cuts if n <= nearest), default=0)
    return middle[start : min((n for n in cuts if n > nearest), default=len(middle))]


class LiteralPaddock(Paddock):
    """The desk stores the lessons as ever, but the paper's model of them drives."""

    _model: Model
    _master: Model
    _learned: list[Lesson] | None = None
    _revision: int | None = None

    def task_for(self, body: Body) -> Task:
        return CubicTask(body)

    def model(self) -> Model:
        if self._revision != self.skill.revision:
            self._revision = self.skill.revision
            lessons = [each for each in self.skill.lessons() if not each.undone]
            if lessons != self._learned:
                self._catch_up(lessons)
        return self._model

    def _catch_up(self, lessons: list[Lesson]) -> None:
        if self._learned is None or lessons[: len(self._learned)] != self._learned:
            self._master, self._learned = _empty_model(self.skill.task), []
        for lesson in lessons[len(self._learned) :]:
            frames = frames_of(self.skill, lesson)
            if len(frames.times):
                self._master.add(lesson.id, lesson.kind, *frames)
        self._learned, self._model = lessons, self._master.copy()


def _empty_model(task: TaskSpec) -> Model:
    inputs, recipe = len(task.features), Recipe("average")
    model = Model(task, recipe, Metric(np.ones(inputs), NEIGHBORS, 0.0))
    outputs = model.points.outputs
    model.points = WeightedAverage(inputs, outputs, recipe.capacity, NEIGHBORS, width=WIDTH)
    return model
