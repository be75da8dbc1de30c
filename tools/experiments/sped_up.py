"""A baseline that needs no teacher's advice: demonstrations, replayed faster along their paths."""

from pathlib import Path

import numpy as np

from ...controller.policy.model import Model
from ...controller.policy.trainer import Trainer
from ...controller.skill.file import SkillFile
from ...controller.skill.runs import Ticks


class _SpedUp(SkillFile):
    def __init__(self, path: Path, factor: float) -> None:
        super().__init__(path)
        self._factor = factor

    def ticks(self, run: str, start: int, stop: int) -> Ticks:
        ticks = super().ticks(run, start, stop).copy()
        # Where one rate meets its limit the other is held back too, so the path stays the same.
        used = (np.abs(ticks["asked"]) / self.run(run).high).max(axis=1, keepdims=True)
        factors = 1 / np.maximum(used, 1 / self._factor)
        ticks["asked"] *= factors
        ticks["observation"][:, :2] *= factors
        return ticks


def sped_up(skill: SkillFile, factor: float) -> Model:
    """What the same learner makes of the lessons, had they been driven `factor` times as fast."""
    with _SpedUp(skill.path, factor) as faster:
        return Trainer(faster).model
