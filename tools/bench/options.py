"""What a person may choose about the benchmarks."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Options:
    long: bool = False  # also the largest sizes and the longest runs
    log: Path | None = None  # real sensor readings to search
