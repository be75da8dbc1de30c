"""The circuit that an experiment practises on, and those that it is scored on."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any, Self

import numpy as np

from ...controller.policy.model import Model
from ...controller.tasks.task import Task
from ...drivers.interface import Body
from ...drivers.sim.circuits import default_track, generate
from ...drivers.sim.racetrack import Variant
from ...drivers.sim.track import Track
from ...drivers.sim.track_file import read_track
from ..evaluation import FIGURES, Lap, drive_lap
from .report import Column
from .trials import Row

GENERATED = 2  # circuits for each seed, and no two seeds share one
FIRST_GENERATED = 1000

SCORE_COLUMNS = (
    Column("completed", "of the lap", ".1%"),
    Column("speed", "m/s", ".2f"),
    Column("share_of_fastest", "of the fastest", ".1%"),
)
EFFORT_COLUMNS = tuple(Column(key, key, ".0f") for key in ("lessons", "frames", "points"))


@dataclass(frozen=True)
class Circuits:
    name: str
    practice: Track
    given: dict[str, Track]  # to score on; if there are none, each seed generates its own

    @classmethod
    def read(cls, practice: Path | None, scored: Sequence[Path] = ()) -> Self:
        track = read_track(practice) if practice else default_track()
        given = {str(path): read_track(path) for path in scored}
        for path, each in given.items():
            if np.array_equal(each.samples, track.samples):
                raise ValueError(f"{path} is the circuit that is practised; score on others")
        return cls(practice.stem if practice else "generated", track, given)

    @property
    def settings(self) -> dict[str, Any]:
        scored = [Path(path).stem for path in self.given] or f"{GENERATED} generated for each seed"
        return {"practised_on": self.name, "scored_on": scored}

    def unseen(self, seed: int) -> dict[str, Track]:
        first = FIRST_GENERATED + GENERATED * seed
        return self.given or {
            f"generated-{n}": generate(n) for n in range(first, first + GENERATED)
        }

    def laps(
        self, model: Model, variant: Variant, seed: int, task: Callable[[Body], Task] | None = None
    ) -> list[Lap]:
        """One on each circuit that was never practised."""
        unseen = self.unseen(seed).items()
        return [drive_lap(model, name, track, variant, seed, task) for name, track in unseen]


def scores(laps: Sequence[Lap]) -> Row:
    return {key: fmean(getattr(lap, key) for lap in laps) for key in FIGURES}
