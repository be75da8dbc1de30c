"""A model's state in a file beside its skill. It only saves time: the lessons are the truth."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ...fastcore._core import rebuild
from ...fastcore.storage import read_model, write_model
from .model import Model
from .sources import Standings
from .support import Spacing


@dataclass(frozen=True)
class Snapshot:
    header: dict[str, Any]
    arrays: dict[str, Any]

    @property
    def steps(self) -> int:
        return self.header["steps"]

    @property
    def digest(self) -> str:
        """Of all that the model was derived from."""
        return self.header["digest"]

    @classmethod
    def of(cls, model: Model, steps: int, digest: str) -> "Snapshot":
        header = {"steps": steps, "digest": digest, "taught": model.taught.copy()}
        header |= {"limits": model.limits, "spacing": vars(model.spacing)}
        header["standings"] = vars(model.standings)
        arrays = {"lesson_of": model.lesson_of[model.points.ids()]}
        learners = {"points": model.points, "smoother": model.smoother and model.smoother.learner}
        for part, learner in learners.items():
            if learner is not None:
                _, (_, header[part], saved) = learner.__reduce__()
                arrays |= {f"{part}.{name}": array for name, array in saved.items()}
        return cls(header, arrays)

    def restore(self, model: Model) -> None:
        """Into an empty model of the same recipe and metric."""
        header = self.header
        kind = type(model.points)
        del model.points  # so that the two are never in memory at once
        model.points = self._learner("points", kind)
        model.composed = bool(model.points.outputs_at(model.points.ids())[:, -1].any())
        if model.smoother:
            model.smoother.learner = self._learner("smoother", type(model.smoother.learner))
        model.lesson_of[model.points.ids()] = self.arrays["lesson_of"]
        model.taught = [(lesson, source) for lesson, source in header["taught"]]
        model.limits = [(low, high) for low, high in header["limits"]]
        model.spacing = Spacing(**header["spacing"])
        model.standings = Standings(**header["standings"])

    def _learner(self, part: str, kind: type) -> Any:
        saved = {
            name.removeprefix(f"{part}."): np.asarray(array)
            for name, array in self.arrays.items()
            if name.startswith(f"{part}.")
        }
        return rebuild(kind, self.header[part], saved)

    def write(self, path: Path) -> None:
        write_model(path, "Snapshot", self.header, self.arrays)

    @classmethod
    def read(cls, path: Path) -> "Snapshot | None":
        """None if it is missing or damaged."""
        try:
            kind, header, arrays = read_model(path)
        except (OSError, ValueError):
            return None
        return cls(header, arrays) if kind == "Snapshot" else None
