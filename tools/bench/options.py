"""What a person may choose about the core's benchmarks."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Options:
    long: bool = False  # also a million points, a million updates and the largest SOGPs
    log: Path | None = None  # real sensor readings to search
