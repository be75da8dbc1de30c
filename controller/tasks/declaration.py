"""A task as its author wrote it. None means "as the robot says", or the usual default.

docs/own-robot.md explains each key.
"""

import difflib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Literal

from ..advice.operators import Operator

InputKind = Literal["sensor", "sectors", "goal", "lane", "border", "action"]


@dataclass(frozen=True)
class InputEntry:
    """One table under `inputs`. It gives one feature or several."""

    name: str
    kind: InputKind = "sensor"
    source: str | None = None  # the sensor or action that it reads
    index: int | None = None  # which of a sensor's numbers, from 0; None takes them all
    unit: str | None = None
    low: float | None = None
    high: float | None = None
    missing: float | None = None  # stands in for a gap; without it, a gap leaves the task blind
    degrees: tuple[float, ...] | None = None  # the edges of sectors, from right to left
    count: int | None = None  # sectors between each two edges
    emphasis: float | None = None
    flips: bool | None = None
    twin: str | None = None


@dataclass(frozen=True)
class ActionEntry:
    """One table under `actions`."""

    name: str
    unit: str | None = None
    low: float | None = None
    high: float | None = None
    max_change: float | None = None
    step: float | None = None
    labels: tuple[str, ...] = ()
    internal: bool = False
    flips: bool | None = None


@dataclass(frozen=True)
class Declaration:
    name: str
    inputs: tuple[InputEntry, ...]
    actions: tuple[ActionEntry, ...]
    operators: tuple[Operator, ...] = ()
    mirror: bool = False
    pose: tuple[str, ...] | None = None  # the sensors that hold x, y and perhaps a heading
    rate: float | None = None  # samples a second that are worth learning
    reaction: float = 0.0
    may_wait: bool = False  # standing still does not end the policy's run


@contextmanager
def under(key: object) -> Iterator[None]:
    """Say which key, or which file, a mistake belongs to."""
    try:
        yield
    except ValueError as error:
        raise ValueError(f"{key}: {error}") from None


def as_spelled(name: str, known: Collection[str]) -> str:
    """The one known name that differs from this only in letter case, or else this."""
    same = [each for each in known if each.lower() == name.lower()]
    return same[0] if len(same) == 1 else name


def hint(name: str, known: Collection[str]) -> str:
    near = difflib.get_close_matches(name[:100].lower(), known, 1)
    return f"did you mean {near[0]}?" if near else f"there are {', '.join(known) or 'none'}"
