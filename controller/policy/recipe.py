"""How a skill's model is derived from its lessons. Each skill stores its own recipe."""

from dataclasses import dataclass
from typing import Literal, get_args

Learner = Literal["local-linear", "average", "sogp", "lwpr"]
LEARNERS: tuple[str, ...] = get_args(Learner)


@dataclass(frozen=True)
class Recipe:
    learner: Learner = "local-linear"
    # The rules in this package. A change to them that alters driving takes a new number.
    derivation: Literal["1"] = "1"
    capacity: int = 100_000  # stored points, mirror images included
    neighbors: int = 100
    ridge: float = 1.0
    bases: int = 300  # of the SOGP, or receptive fields for each action of LWPR
    stride: int = 5  # steady driving keeps one frame in this many
    scale_frames: int = 9000  # demonstrated frames after which the input scales are frozen
    # Actions this many of their spreads apart, at one place, are two ways to act. None: blend them.
    conflict: float | None = 1.5
    correction: float = 0.5  # how far older points follow advice that contradicts them
    reach: float = 2.0  # how far faster and slower carry over, in spreads of the demonstrations
    discredit: float = 0.25  # what negative credit leaves of the most responsible point's weight
