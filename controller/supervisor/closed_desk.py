"""The desk of a robot whose skill cannot be used."""

import numpy as np

from ..advice.operators import Operators
from ..policy.metric import Metric
from ..policy.model import Model
from ..policy.recipe import Recipe
from ..skill.file import Chunk
from ..tasks.spec import TaskSpec


class ClosedDesk:
    """Stands in for a skill that cannot be read, so that the robot can still be driven home."""

    revision = 0

    def __init__(self, task: TaskSpec, problem: str) -> None:
        self.problem = self.failure = f"{problem}; nothing is recorded or learned"
        self.operators = Operators(task.steps)
        self._empty = Model(task, Recipe(capacity=1), Metric(np.ones(len(task.features)), 1, 0.0))

    def model(self) -> Model:
        return self._empty

    def take_trial(self, source: str) -> Model:
        raise ValueError(self.problem)

    def record(self, chunk: Chunk) -> bool:
        return False

    def answer(self, request: object) -> object:
        raise ValueError(self.problem)
