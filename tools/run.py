"""A recorded run, as the laptop holds it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..controller.skill.runs import RunInfo, Ticks


@dataclass(frozen=True, eq=False)
class Run:
    """`run["pose"]` is a column with a row per tick; `tick_layout` lists the columns."""

    info: RunInfo
    ticks: Ticks

    @property
    def id(self) -> str:
        return self.info.id

    @property
    def outcome(self) -> str | None:
        return self.info.outcome

    def __len__(self) -> int:
        return len(self.ticks)

    def __getitem__(self, column: str) -> NDArray[np.float64]:
        return self.ticks[column].astype(np.float64)
