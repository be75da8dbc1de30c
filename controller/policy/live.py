"""The tick's own model, which learns each taught tick at once, ahead of the trainer."""

from collections import deque
from collections.abc import Callable, Sequence

import numpy as np

from ..arrays import Rows
from ..tasks.spec import Action, Feature, TaskSpec
from .frames import has_set_off, reaction_ticks, with_mirror
from .model import Model


class LiveModel:
    """The trainer's model replaces what was learned live, once it holds that lesson too."""

    def __init__(self, newest: Callable[[], Model]) -> None:
        self.newest = newest
        self.model = self._adopted = newest()
        self._lesson: str | None = None  # the latest that was learned live
        self._first: list[float] | None = None  # its first action, until the teacher sets off
        self._sights: deque[Rows] = deque(maxlen=1 + reaction_ticks(self.model.task))
        self._on_trial = False
        task = self.model.task
        self._mirror_sight = _mirror(task, task.features)
        self._mirror_action = _mirror(task, task.actions)

    def begin_run(self, trial: Model | None) -> None:
        self._sights.clear()
        self._on_trial = trial is not None
        self.model = self._adopted if trial is None else trial

    def refresh(self, idle: bool) -> None:
        if idle and self._on_trial:
            self.begin_run(None)
        newest = self.newest()
        if newest is self._adopted or self._on_trial:
            return
        if idle or self._lesson is None or self._lesson in newest.knows:
            self.model, self._adopted, self._lesson = newest, newest, None

    def see(self, observation: Rows | None) -> None:
        if observation is None:
            self._sights.clear()
        else:
            self._sights.append(observation)

    def learn(self, lesson: str, asked: Sequence[float], applied: Sequence[float]) -> None:
        """Pair the teacher's action with the sight that it answers."""
        model, task = self.model, self.model.task
        if lesson != self._lesson:
            self._lesson, self._first = lesson, list(asked)
        if self._first and has_set_off(task, *map(np.array, (self._first, asked, applied))):
            self._first = None
        if self._sights and self._first is None:
            observations = model.metric.warp(self._mirror_sight(self._sights[0]))
            model.store(observations, self._mirror_action(np.array(asked)))


def _mirror(task: TaskSpec, channels: Sequence[Feature | Action]) -> Callable[[Rows], Rows]:
    """`with_mirror` for one row, worked out before the tick."""
    moves = with_mirror(task, np.arange(1.0, 1 + len(channels))[None], channels)
    columns, signs = np.abs(moves).astype(np.intp) - 1, np.sign(moves)
    return lambda row: row[columns] * signs
